/** A search as typed: a regular expression, or plain text if it is not one. Capitals make case matter. */
export function compilePattern(text: string): RegExp | null {
  if (text === "") return null;
  const flags = /[A-Z]/.test(text.replace(/\\./g, "")) ? "" : "i";
  try {
    return new RegExp(text, flags);
  } catch {
    return new RegExp(literalPattern(text), flags);
  }
}

export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
