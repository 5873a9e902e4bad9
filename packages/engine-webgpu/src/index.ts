export { findAdapter, type Adapter } from './device.js';
