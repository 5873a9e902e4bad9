/** False in a page that is not cross-origin isolated. */
export const sharesMemory = typeof SharedArrayBuffer === 'function';

export const sharedWord = (): Int32Array =>
  new Int32Array(new (sharesMemory ? SharedArrayBuffer : ArrayBuffer)(4));
