/** Numbers of up to nine decimals and below this size are whole counts of billionths that a double holds exactly. */
const BILLION = 1e9;
const FAST_BELOW = 9e6;
const LONGEST_NUMBER = 32;
const WRITE_BYTES = 512 * 1024;
const MINUTE_MS = 60_000;
const [ZERO, POINT, MINUS] = ['0', '.', '-'].map((character) => character.charCodeAt(0));

/** Builds output as bytes. Making a string of every number would take longer than all the rest of `convert`. */
export class TextBuffer {
  private bytes = Buffer.allocUnsafe(1 << 17);
  private length = 0;
  private minute = Number.NaN;
  private minuteText = Buffer.alloc(0);

  /** Whether there is enough to be worth a write. */
  get full(): boolean {
    return this.length >= WRITE_BYTES;
  }

  /** Hands over what has been written, which stays valid until the next write. */
  take(): Uint8Array {
    const written = this.bytes.subarray(0, this.length);
    this.length = 0;
    return written;
  }

  byte(code: number): void {
    this.reserve(1);
    this.bytes[this.length++] = code;
  }

  text(text: string): void {
    this.reserve(3 * text.length);
    this.length += this.bytes.write(text, this.length);
  }

  /** Writes a finite number so that it reads back exactly. */
  number(value: number): void {
    const size = Math.abs(value);
    const billionths = Math.round(size * BILLION);
    if (size >= FAST_BELOW || billionths / BILLION !== size) {
      this.text(String(value));
      return;
    }
    this.reserve(LONGEST_NUMBER);
    if (value < 0) this.bytes[this.length++] = MINUS;
    const whole = Math.floor(size) | 0;
    let width = 1;
    for (let limit = 10; whole >= limit; limit *= 10) width++;
    this.digits(whole, width);
    const fraction = (billionths - whole * BILLION) | 0;
    if (fraction === 0) return;
    this.bytes[this.length++] = POINT;
    this.digits(fraction, 9);
    while (this.bytes[this.length - 1] === ZERO) this.length--;
  }

  /** As `Date.toISOString` would. */
  isoTime(epochMs: number): void {
    const ms = Math.round(epochMs);
    const minute = Math.floor(ms / MINUTE_MS);
    if (minute !== this.minute) {
      this.minute = minute;
      this.minuteText = Buffer.from(new Date(minute * MINUTE_MS).toISOString().slice(0, -'00.000Z'.length));
    }
    this.reserve(LONGEST_NUMBER);
    this.bytes.set(this.minuteText, this.length);
    this.length += this.minuteText.length;
    const within = (ms - minute * MINUTE_MS) | 0;
    this.digits((within / 1000) | 0, 2);
    this.bytes[this.length++] = POINT;
    this.digits(within % 1000, 3);
    this.bytes[this.length++] = 'Z'.charCodeAt(0);
  }

  private digits(value: number, width: number): void {
    const { bytes, length } = this;
    for (let at = length + width - 1, rest = value; at >= length; at--) {
      const tens = (rest / 10) | 0;
      bytes[at] = ZERO + rest - tens * 10;
      rest = tens;
    }
    this.length += width;
  }

  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    this.bytes = Buffer.concat([this.bytes], 2 * (this.length + count));
  }
}
