/** One packet: each item's four-digit code, with its value as sent. */
export type WitsPacket = Map<string, string>;

/** The longest line in the specification is a 256-character comment. This bounds memory on a stream with no line ends. */
const MAX_LINE_LENGTH = 1024;

const LINE_END = /[\r\n]+/;
const ITEM_LINE = /^\d{4}/;

/**
 * Cuts a stream of text into WITS Level 0 packets, wherever its chunks are split. Whatever the damage, it is back
 * in step at the next `&&`. Memory is bounded, since a packet can hold only 10,000 codes.
 */
export class WitsParser {
  /** Lines and unfinished packets that were dropped. What stands between packets is not counted. */
  rejected = 0;
  private partial = '';
  private packet: WitsPacket | null = null;

  /** Returns the packets that this chunk completes. */
  push(text: string): WitsPacket[] {
    const packets: WitsPacket[] = [];
    const lines = (this.partial + text).split(LINE_END);
    const rest = lines.pop() as string;
    for (const line of lines) this.takeLine(line, packets);
    // An overlong line keeps only enough of its end to stay overlong, and to show a closing `&&`.
    this.partial = rest.slice(-MAX_LINE_LENGTH - 1);
    // Some senders put the line end before each line, which would hold every packet back until the next.
    if (this.partial === '!!') this.close(packets);
    return packets;
  }

  private takeLine(untrimmed: string, packets: WitsPacket[]): void {
    const overlong = untrimmed.length > MAX_LINE_LENGTH;
    const line = untrimmed.slice(-MAX_LINE_LENGTH).trim();
    if (!overlong && line.startsWith('!!')) this.close(packets);
    // Line noise often comes just before a packet, as the sender's driver switches on.
    if (line.endsWith('&&')) {
      if (this.packet) this.rejected++;
      this.packet = new Map();
    } else if (this.packet && (overlong || line !== '')) {
      if (!overlong && ITEM_LINE.test(line)) this.packet.set(line.slice(0, 4), line.slice(4).trimStart());
      else this.rejected++;
    }
  }

  private close(packets: WitsPacket[]): void {
    if (this.packet) packets.push(this.packet);
    this.packet = null;
  }
}

export function formatPacket(items: Iterable<readonly [code: string, value: string | number]>): string {
  let text = '&&\r\n';
  for (const [code, value] of items) text += `${code}${value}\r\n`;
  return `${text}!!\r\n`;
}
