/** Text that no Markdown reader takes for markup, a link or HTML, on one line. */
export function markdownText(text: string): string {
  return text
    .replace(/\p{Cc}+/gu, " ")
    // An underscore within a word is never emphasis, and file names are full of them.
    .replace(/[\\`*[\]<>|#&~$@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replace(/^(\s*\d*)([-+.)])(?=\s)/, "$1\\$2");
}

export function markdownTable(columns: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map(markdownText).join(" | ")} |`;
  return [line(columns), `|${" --- |".repeat(columns.length)}`, ...rows.map(line)].join("\n");
}
