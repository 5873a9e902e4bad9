/** Real Chromium, which can reach nothing but loopback. */
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { describeWith, peerPath } from './resources.js';

export const chromiumPath = peerPath('chromium');

export const describeWithChromium = (name, body) => describeWith('chromium', !!chromiumPath, name, body);

const ONLY_LOOPBACK = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1';

export const launchChromium = (...flags) =>
  chromium.launch({
    executablePath: chromiumPath,
    args: [ONLY_LOOPBACK, ...flags],
  });

/** Of a page or a part of one, if SVMLAB_SCREENSHOTS names a folder. */
export const photograph = (subject, name) =>
  process.env.SVMLAB_SCREENSHOTS &&
  subject.screenshot({ path: join(process.env.SVMLAB_SCREENSHOTS, `${name}.png`) });

/** For Puppeteer's `launch`. */
export const browsers = {
  // CI runs as root, where Chromium has no sandbox.
  chromium: { browser: 'chrome', executablePath: chromiumPath, args: [ONLY_LOOPBACK, '--no-sandbox'] },
  firefox: {
    browser: 'firefox',
    executablePath: peerPath('firefox-esr') ?? peerPath('firefox'),
    extraPrefsFirefox: { 'network.dns.disabled': true },
  },
};
