/** For svmlab's other packages alone. Any release may change it. */
export { holdOnDevice, type DeviceRows } from './device-rows.js';
export { GpuFailure, type FailureKind } from './device.js';
export type { SurveyedRows } from './layout.js';
export type { Passes } from './passes.js';
export { findAdapter, type Adapter } from './device.js';
