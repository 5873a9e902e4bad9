/** The result, with the warnings that came before its work put first. Each is given once. */
export function warnedOf<Result extends { readonly warnings: readonly string[] }>(
  earlier: readonly string[],
  result: Result,
): Result {
  return { ...result, warnings: [...new Set([...earlier, ...result.warnings])] };
}
