// The process that opens a received bundle. A zip can be made to take minutes, which would stop the forecasts.
import { messageOf } from '../errors.js';
import { readBundle } from '../infer/bundle.js';

function unpack(bytes: Uint8Array): object {
  try {
    return { bundle: readBundle(bytes) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

process.on('message', (bytes: Uint8Array) => process.send?.(unpack(bytes)));
