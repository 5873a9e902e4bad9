export type ErrorCode =
  /** An option or flag has a value that makes no sense. */
  | 'invalid-option'
  /** Rows, labels or weights cannot be used as they are. */
  | 'invalid-data'
  /** A file is missing, unreadable or malformed. */
  | 'invalid-file'
  /** The bytes are not a model that this version can open. */
  | 'invalid-model'
  /** The job is past a stated limit of size. */
  | 'too-large'
  /** This machine, or this kind of model, cannot do what was asked. */
  | 'unavailable'
  /** The run's signal fired. */
  | 'aborted';

/** Every failure that a user can mend. The message gives the place, the value and the remedy. */
export class SvmlabError extends Error {
  override readonly name = 'SvmlabError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A value as a message shows it: text in quotes, and nothing longer than a phrase. */
export function showValue(value: unknown): string {
  if (typeof value === 'object' && value !== null && !Array.isArray(value))
    return Object.prototype.toString.call(value);
  const text = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
