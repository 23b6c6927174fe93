import { createServer, type Socket } from 'node:net';
import { NUMERIC_CHANNELS, type Sample } from '../../drilling/channels.js';
import type { ModbusSourceInput } from '../../ingest/modbus/config.js';
import { EXCEPTION_FLAG, EXCEPTIONS, MAX_REGISTERS, type Span, tableOf } from '../../ingest/modbus/registers.js';
import { paced } from './pace.js';
import { inputTableConfig, registersOf, TABLE_REGISTERS } from './register-map.js';
import { type ListenOptions, listen, type Samples, type Served, Waiter } from './served.js';

export interface ModbusOptions extends ListenOptions {
  /** Holds each sample until it has been polled, as an infinite speed does. Otherwise the rig waits for nobody. */
  everySample?: boolean;
}

/** A transaction id, a protocol id and the length of the rest. */
const HEADER_BYTES = 6;
/** A unit id, a function, an address and a count. */
const READ_BYTES = 6;
const LONGEST_REQUEST_BYTES = 254;
/** The source config asks for a sample a second of the rig's time. */
const POLL_RIG_MS = 1000;
/** A reply that the reader gave up on, on a busy machine, would be a sample lost. */
const EVERY_SAMPLE_POLLING = { poll_ms: 0, timeout_ms: 30_000 };

/** One reader's view. A poll may take several requests, and is over when it asks again for what it has had. */
class Poll {
  sample: Sample | undefined;
  private spans: Span[] = [];

  /** Notes a request, and returns whether it starts a new poll. */
  startsAt(span: Span): boolean {
    const repeats = this.spans.some(({ table, address }) => table === span.table && address === span.address);
    if (repeats) this.spans = [];
    return this.spans.push(span) === 1;
  }
}

/**
 * Serves samples as a read-only Modbus TCP device, under any unit id, from its first request on. The library's
 * server is not used: it waits a millisecond before each reply, and does not say which reader is asking.
 */
export async function serveModbus(samples: Samples, options: ModbusOptions = {}): Promise<Served<ModbusSourceInput>> {
  const { speed = 1, channels = NUMERIC_CHANNELS } = options;
  const everySample = options.everySample || speed === Number.POSITIVE_INFINITY;
  const waiter = new Waiter();
  // Shared while samples wait to be polled, so that a reader that reconnects carries on where it was.
  const sharedPoll = everySample ? new Poll() : undefined;
  let onSample = (): void => {};
  const firstSample = new Promise<void>((resolve) => {
    onSample = resolve;
  });
  let latest: Sample | undefined;
  /** How many polls have begun on the latest sample. */
  let polls = 0;

  function sampleFor(poll: Poll, span: Span): Sample {
    if (poll.startsAt(span)) {
      poll.sample = latest;
      polls++;
      waiter.wake();
    }
    return poll.sample ?? { time: 0 };
  }

  async function play(): Promise<number> {
    let count = 0;
    for await (const sample of paced(samples, speed, waiter.closed)) {
      latest = sample;
      polls = 0;
      onSample();
      if (count === 0 || everySample) await waiter.until(() => polls > 0);
      if (polls > 0 || !waiter.closed.aborted) count++;
    }
    // The second poll shows that the first is complete.
    await waiter.until(() => count === 0 || polls > 1);
    return count;
  }

  const server = createServer(async (socket) => {
    const poll = sharedPoll ?? new Poll();
    // A request may come before the first sample has been read from its file.
    await firstSample;
    answerRequests(socket, (span) => registersOf(sampleFor(poll, span), span.table));
  });
  const { address, url, close } = await listen(server, options);
  const polling = everySample ? EVERY_SAMPLE_POLLING : { poll_ms: Math.round(POLL_RIG_MS / Math.max(1, speed)) };
  return {
    address,
    source: { type: 'modbus', url, ...polling, ...inputTableConfig(channels) },
    finished: play(),
    close(): Promise<void> {
      waiter.close();
      return close();
    },
  };
}

function answerRequests(socket: Socket, tableFor: (span: Span) => Buffer): void {
  let received: Buffer = Buffer.alloc(0);
  socket.on('drain', () => socket.resume());
  socket.on('data', (bytes) => {
    received = received.length === 0 ? bytes : Buffer.concat([received, bytes]);
    while (received.length >= HEADER_BYTES) {
      const length = received.readUInt16BE(4);
      if (received.readUInt16BE(2) !== 0 || length < 2 || length > LONGEST_REQUEST_BYTES) return void socket.destroy();
      if (received.length < HEADER_BYTES + length) return;
      const body = replyTo(received.subarray(HEADER_BYTES, HEADER_BYTES + length), tableFor);
      const reply = Buffer.concat([received.subarray(0, HEADER_BYTES), body]);
      reply.writeUInt16BE(body.length, 4);
      if (!socket.write(reply)) socket.pause();
      received = received.subarray(HEADER_BYTES + length);
    }
  });
}

function replyTo(request: Buffer, tableFor: (span: Span) => Buffer): Buffer {
  const [unitId, functionCode] = request;
  const refuse = (code: number): Buffer => Buffer.of(unitId, functionCode | EXCEPTION_FLAG, code);
  const table = tableOf(functionCode);
  if (!table) return refuse(EXCEPTIONS.illegalFunction);
  if (request.length !== READ_BYTES) return refuse(EXCEPTIONS.illegalValue);
  const [address, count] = [request.readUInt16BE(2), request.readUInt16BE(4)];
  if (count < 1 || count > MAX_REGISTERS) return refuse(EXCEPTIONS.illegalValue);
  if (address + count > TABLE_REGISTERS[table]) return refuse(EXCEPTIONS.illegalAddress);
  const registers = tableFor({ unitId, table, address, count }).subarray(2 * address, 2 * (address + count));
  return Buffer.concat([Buffer.of(unitId, functionCode, registers.length), registers]);
}
