/** tslab's checker, with its faults mended and its errors made plainer. */
import { spellOut } from './spell-out.js';
import type { Converter, Diagnostic } from './tslab.js';

const MISUSED_PROMISE =
  /(^Type|^Argument of type|exist on type) 'Promise<(?!.* to (parameter of )?type 'Promise<)/;

/** tslab gives each error twice. A forgotten await also gives several lines about a promise's members, which hide it. */
function plainer(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const placeOf = ({ start }: Diagnostic) => JSON.stringify(start);
  const told = diagnostics.map((found) => {
    const cause = diagnostics.find(
      (other) => placeOf(other) === placeOf(found) && MISUSED_PROMISE.test(other.messageText),
    );
    return cause ? { ...cause, messageText: `${cause.messageText} Did you forget an await?` } : found;
  });
  return [...new Map(told.map((found) => [JSON.stringify(found), found])).values()];
}

export const mended = (converter: Converter): Converter => ({
  ...converter,
  convert(declarations, source) {
    const spelled = spellOut(source);
    let converted = converter.convert(declarations, spelled);
    // An error's place is in the cell as it was written.
    if (converted.diagnostics.length > 0 && spelled !== source) {
      const { diagnostics } = converter.convert(declarations, source);
      if (diagnostics.length > 0) converted = { diagnostics };
    }
    // tslab does not notice `await (expression)` or `for await`.
    return { ...converted, diagnostics: plainer(converted.diagnostics), hasToplevelAwait: true };
  },
});
