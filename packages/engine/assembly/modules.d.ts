/** What `build-wasm.js` writes: the compiled routines in base64, for each kind of memory. */
export declare const sharedMemory: string;
export declare const plainMemory: string;
