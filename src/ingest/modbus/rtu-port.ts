import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import type { Duplex } from 'node:stream';
import { EXCEPTION_FLAG, type Table, tableOf } from './registers.js';
import type { ReplyShape, Unanswered } from './unanswered.js';

/** Unit id, function, byte count or exception code, and two bytes of CRC. */
const FRAME_OVERHEAD = 5;
const LONGEST_FRAME = 255;

/**
 * RTU framing for modbus-serial, over any stream. The library's own ports hand over whatever has the expected first
 * two bytes, late or damaged. This one hands over only a frame with a good CRC that fits the request in hand.
 */
export class RtuPort extends EventEmitter {
  readonly isOpen = true;
  /** Whether bytes that made no frame have arrived since the last request. */
  noisy = false;
  private received: Buffer = Buffer.alloc(0);
  private request: ReplyShape | undefined;
  private readonly crc16: (bytes: Buffer) => number = createRequire(import.meta.url)('modbus-serial/utils/crc16.js');

  constructor(
    private readonly stream: Duplex,
    private readonly unanswered: Unanswered,
  ) {
    super();
    stream.on('data', (bytes: Buffer) => this.receive(bytes));
  }

  open(opened: () => void): void {
    opened();
  }

  write(frame: Buffer): void {
    this.request = { unitId: frame[0], table: tableOf(frame[1]) as Table, count: frame.readUInt16BE(4) };
    this.unanswered.asked(this.request);
    this.noisy = false;
    this.stream.write(frame);
  }

  /** Looks for a frame at every offset, which steps over noise and over an adapter's echo of our request. */
  private receive(bytes: Buffer): void {
    const received = Buffer.concat([this.received, bytes]);
    let used = 0;
    for (let start = 0; start + FRAME_OVERHEAD <= received.length; start++) {
      const table = tableOf(received[start + 1] & ~EXCEPTION_FLAG);
      if (!table) continue;
      const end = start + FRAME_OVERHEAD + (received[start + 1] & EXCEPTION_FLAG ? 0 : received[start + 2]);
      if (end > received.length || this.crc16(received.subarray(start, end - 2)) !== received.readUInt16LE(end - 2))
        continue;
      this.takeFrame(received.subarray(start, end), table);
      used = end;
      start = end - 1;
    }
    this.received = received.subarray(Math.max(used, received.length - LONGEST_FRAME));
    this.noisy = this.received.length > 0;
  }

  private takeFrame(frame: Buffer, table: Table): void {
    const reply = { unitId: frame[0], table, count: frame[2] / 2 };
    const refusal = (frame[1] & EXCEPTION_FLAG) !== 0;
    if (refusal) this.unanswered.refused(reply.unitId);
    else this.unanswered.answered(reply);
    const { request } = this;
    if (request?.unitId !== reply.unitId || request.table !== table) return;
    if (!refusal && request.count !== reply.count) return;
    this.request = undefined;
    this.emit('data', frame);
  }
}
