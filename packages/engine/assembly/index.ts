import { Descent, Linear, Sweep } from './call';
import { stage } from './dense-tile';
import { descend } from './descend';
import { linear } from './linear';
import { sweep } from './sweep';

function run<T>(routine: u32, args: usize, chunk: usize, scratch: usize): void {
  if (routine == 0) stage<T>(changetype<Sweep>(args), chunk);
  else if (routine == 1) sweep<T>(changetype<Sweep>(args), chunk, scratch);
  else if (routine == 2) descend<T>(changetype<Descent>(args));
  else linear<T>(changetype<Linear>(args), chunk);
}

/** Routine numbers are those of src/arena.ts. */
export function call(routine: u32, args: usize, chunk: usize, scratch: usize): void {
  if (routine & 1) run<f64>(routine >> 1, args, chunk, scratch);
  else run<f32>(routine >> 1, args, chunk, scratch);
}
