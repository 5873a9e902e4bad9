/** This thread's adapter and device, and the turns in which the device is used. */
import { SvmlabError } from '@svmlab/core';
import { findGpu, holdingOffExit, noAdapterRemedy } from '#gpu';

export interface Adapter {
  readonly description: string;
  /** It imitates a GPU on the processor, far more slowly than a CPU engine works. */
  readonly software: boolean;
}

/** `refused` is any other error from the driver. Rows that are `too-wide` fit no buffer, even a tile at a time. */
export type FailureKind = 'lost' | 'memory' | 'refused' | 'too-wide';

/** The device could not do the work. Nothing that the caller passed has changed. */
export class GpuFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
  ) {
    super(message);
  }
}

export interface Device {
  readonly gpu: GPUDevice;
  readonly software: boolean;
  /** By the shader's text. */
  readonly pipelines: Map<string, GPUComputePipeline>;
  lost: boolean;
}

async function requestAdapter(): Promise<GPUAdapter> {
  const adapter = await (await findGpu()).requestAdapter({ powerPreference: 'high-performance' });
  if (adapter) return adapter;
  throw new SvmlabError(
    'unavailable',
    `WebGPU found no graphics adapter. ${noAdapterRemedy}, or use the engine "auto".`,
  );
}

function describe({ info }: GPUAdapter): Adapter {
  const description = [info.vendor, info.architecture, info.description].filter(Boolean).join(' ');
  return {
    description: description || 'an unnamed adapter',
    software: info.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|basic render/i.test(description),
  };
}

let found: Adapter | undefined;

/** Rejects with what is missing. It opens no device, so a thread that only hands out tasks holds none. */
export async function findAdapter(): Promise<Adapter> {
  found ??= describe(await holdingOffExit(requestAdapter));
  return found;
}

async function openDevice(): Promise<Device> {
  // An adapter gives only one device, so each is asked for anew.
  const adapter = await requestAdapter();
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const gpu = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
  const device: Device = { gpu, software: describe(adapter).software, pipelines: new Map(), lost: false };
  void gpu.lost.then(() => (device.lost = true));
  return device;
}

const scopes = ['validation', 'internal', 'out-of-memory'] as const;

let current: Device | undefined;
let lastTurn: Promise<unknown> = Promise.resolve();

async function watched<T>(work: (device: Device) => Promise<T>): Promise<T> {
  if (!current || current.lost)
    current = await openDevice().catch((error: Error) => {
      throw new GpuFailure('lost', error.message);
    });
  const device = current;
  for (const scope of scopes) device.gpu.pushErrorScope(scope);
  const [outcome] = await Promise.allSettled([work(device)]);
  // A thread may be ended once its task has, and should then have nothing in flight.
  if (outcome.status === 'rejected') await device.gpu.queue.onSubmittedWorkDone().catch(() => {});
  const [memory, internal, invalid] = await Promise.all(
    scopes.map(() => device.gpu.popErrorScope().catch(() => null)),
  );
  // A pipeline that could not be made stays invalid, and would fail every later fit too.
  if (memory || internal || invalid) device.pipelines.clear();
  const thrown: unknown = outcome.status === 'rejected' ? outcome.reason : undefined;
  if (thrown instanceof SvmlabError || thrown instanceof GpuFailure) throw thrown;
  // A read from a lost device is aborted, which can be heard of before the loss itself.
  if ((thrown as Error | undefined)?.name === 'AbortError') device.lost = true;
  if (device.lost) throw new GpuFailure('lost', 'The device was lost.');
  // A buffer that could not be allocated makes every use of it invalid, so this cause comes first.
  if (memory) throw new GpuFailure('memory', memory.message);
  if (outcome.status === 'fulfilled' && !internal && !invalid) return outcome.value;
  const { message } = internal ?? invalid ?? (thrown as Error);
  throw new GpuFailure(thrown instanceof RangeError ? 'memory' : 'refused', message);
}

/**
 * Runs `work` on the device, which is opened if there is none. A failed command leaves stale numbers in its buffers and
 * throws nothing, so a result counts only if the error scopes are clean. They are one stack, hence one turn at a time.
 */
export function takeTurn<T>(work: (device: Device) => Promise<T>): Promise<T> {
  const turn = lastTurn.then(() => holdingOffExit(() => watched(work)));
  lastTurn = turn.catch(() => {});
  return turn;
}
