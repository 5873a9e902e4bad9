/** WebGPU for this process and its children: on the SwiftShader of Debian's Chromium, or a Vulkan driver that is named. */
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describeWith } from '../support/resources.js';

const driver = process.env.SVMLAB_VULKAN ?? '/usr/lib/chromium/vk_swiftshader_icd.json';
process.env.VK_ICD_FILENAMES = driver;
// Without it, Mesa's Vulkan layer complains on stderr.
process.env.XDG_RUNTIME_DIR ??= tmpdir();

const dawn = existsSync(driver) ? await import('webgpu').catch(() => undefined) : undefined;
const probe = dawn?.create([]);
const found = await probe?.requestAdapter();

export const adapter = { software: /swiftshader/i.test(driver) };

/** Dawn's classes. Tests watch and disturb the device through their prototypes. */
export const classes = dawn?.globals;

export const describeWithAdapter = (name, body) =>
  describeWith('a Vulkan driver (chromium and libvulkan1, or SVMLAB_VULKAN)', !!found, name, body);

export const gpuJob = () => ({
  seed: 0,
  threads: 1,
  engine: 'webgpu',
  deadline: Infinity,
  abortFlag: new Int32Array(1),
  engineNotes: new Int32Array(1),
});
