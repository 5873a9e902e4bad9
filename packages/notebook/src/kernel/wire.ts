/** Jupyter's messages as ZeroMQ frames (messaging specification 5.3, "The Wire Protocol"). */
import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';

export const PROTOCOL_VERSION = '5.3';

const DELIMITER = '<IDS|MSG>';

interface Header {
  readonly msg_id: string;
  readonly msg_type: string;
}

export interface Received {
  /** The way back to the sender. */
  readonly route: readonly Buffer[];
  readonly header: Header;
  readonly parent: Partial<Header>;
  readonly content: Record<string, unknown>;
}

/** An empty key turns signing off. */
export function createWire(key: string, scheme = 'hmac-sha256') {
  const session = randomUUID();

  function sign(parts: readonly (string | Buffer)[]): string {
    if (!key) return '';
    const hmac = createHmac(scheme.replace('hmac-', ''), key);
    for (const part of parts) hmac.update(part);
    return hmac.digest('hex');
  }

  return {
    encode(type: string, content: object, parent: object = {}, id: string = randomUUID()): string[] {
      const header = {
        msg_id: id,
        msg_type: type,
        session,
        username: 'svmlab',
        date: new Date().toISOString(),
        version: PROTOCOL_VERSION,
      };
      const parts = [header, parent, {}, content].map((part) => JSON.stringify(part));
      return [DELIMITER, sign(parts), ...parts];
    },

    /** Undefined unless the frames are a message that was signed with the key. */
    decode(frames: readonly Buffer[]): Received | undefined {
      const at = frames.findIndex((frame) => String(frame) === DELIMITER);
      const parts = frames.slice(at + 2, at + 6);
      if (at < 0 || parts.length < 4) return undefined;
      const signature = frames[at + 1];
      const expected = Buffer.from(sign(parts));
      if (key && !(signature.length === expected.length && timingSafeEqual(signature, expected)))
        return undefined;
      try {
        const [header, parent, , content] = parts.map((part) => Object(JSON.parse(String(part))));
        return { route: frames.slice(0, at), header, parent, content };
      } catch {
        return undefined;
      }
    },
  };
}
