import { oneAnswer } from '../../packages/model/test/one-answer.js';
import { describeWithAdapter } from './adapter.js';

describeWithAdapter('one model, one answer, on WebGPU', () => oneAnswer({ engine: 'webgpu' }, 0.3));
