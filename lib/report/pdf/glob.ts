/** Greedy with one point of return, so that no pattern can take long. */
export function matchesGlob(pattern: string, name: string): boolean {
  const tokens = pattern.match(/\[!?[^\]]+\]|./gsu) ?? [];
  const letters = [...name];
  const fits = (token: string | undefined, letter: string): boolean => {
    if (!token || token.length < 3) return token === "?" || token === letter;
    const ranges = [...token.slice(token[1] === "!" ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
    return ranges.some(([, low, high = low]) => low <= letter && letter <= high) !==
      (token[1] === "!");
  };
  let [token, letter, star, resume] = [0, 0, -1, 0];
  while (letter < letters.length) {
    if (tokens[token] === "*") [star, resume] = [token++, letter];
    else if (fits(tokens[token], letters[letter])) [token, letter] = [token + 1, letter + 1];
    else if (star < 0) return false;
    else [token, letter] = [star + 1, ++resume];
  }
  return tokens.slice(token).every((rest) => rest === "*");
}
