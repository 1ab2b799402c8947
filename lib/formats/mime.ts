import { extname } from "path";

const TYPES: Record<string, string> = {
  ".json": "application/json",
  ".csv": "text/csv",
  ".html": "text/html",
  ".md": "text/markdown",
  ".py": "text/x-python",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".pdf": "application/pdf",
  ".ps": "application/postscript",
  ".eps": "application/postscript",
};

export function mimeTypeOf(name: string): string | undefined {
  return TYPES[extname(name).toLowerCase()];
}
