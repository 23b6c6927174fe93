import type { Socket } from 'node:net';
import { startServer } from '../../support/fieldbus.js';

export type Request = { unit: number; code: number; address: number; count: number; at: number; socket: Socket };
/** Registers, an exception code, or silence. */
export type Answer = number[] | number | undefined;
export const FRAMINGS = ['tcp', 'rtu+tcp'] as const;

function withCrc(bytes: Buffer) {
  let crc = 0xffff;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return Buffer.concat([bytes, Buffer.of(crc & 255, crc >> 8)]);
}

function body(unit: number, code: number, answer: number[] | number) {
  if (typeof answer === 'number') return Buffer.of(unit, code | 0x80, answer);
  return Buffer.of(unit, code, 2 * answer.length, ...answer.flatMap((word) => [word >> 8, word & 255]));
}

export const rtuFrame = (unit: number, code: number, answer: number[] | number) => withCrc(body(unit, code, answer));

/** Each register holds its own address, so a value in the wrong channel shows. */
export const ownAddresses = ({ address, count }: { address: number; count: number }) =>
  Array.from({ length: count }, (_, i) => address + i);

/** A scripted bus. `send` may damage, delay or redirect a reply. */
export async function startBus(
  framing: (typeof FRAMINGS)[number],
  answer: (request: Request) => Answer = ownAddresses,
  send = (frame: Buffer, request: Request): unknown => request.socket.write(frame),
  port = 0,
) {
  const requests: Request[] = [];
  const size = framing === 'tcp' ? 12 : 8;
  const server = await startServer((socket) => {
    socket.on('readable', () => {
      for (let frame: Buffer | null = socket.read(size); frame?.length === size; frame = socket.read(size)) {
        const pdu = frame.subarray(framing === 'tcp' ? 6 : 0);
        const [unit, code] = pdu;
        const request = {
          unit,
          code,
          address: pdu.readUInt16BE(2),
          count: pdu.readUInt16BE(4),
          at: performance.now(),
          socket,
        };
        requests.push(request);
        const reply = answer(request);
        if (reply === undefined) continue;
        const bytes = body(unit, code, reply);
        send(
          framing === 'tcp' ? Buffer.of(...frame.subarray(0, 4), 0, bytes.length, ...bytes) : withCrc(bytes),
          request,
        );
      }
    });
  }, port);
  return { ...server, requests, config: { type: 'modbus', url: `${framing}://127.0.0.1:${server.port}`, poll_ms: 5 } };
}
