import type { IPublishPacket, MqttClient } from 'mqtt';
import { generate } from 'mqtt-packet';

/** The wait for an acknowledgement, which doubles each time that a message goes again. */
const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 120_000;
const LOOK_MS = 500;

export interface Message {
  topic: string;
  payload: string;
  retain: boolean;
  /** A message that a newer one can replace is given up when unanswered, and not sent again. */
  replaceable: boolean;
  /** Not called if the link drops first. */
  done(outcome: 'taken' | 'unanswered' | Error): void;
}

interface Sent extends Message {
  at: number;
  waitMs: number;
}

/**
 * The QoS 1 messages that await the broker's answer. AWS IoT may never give one, yet on a slow link an answer can be
 * minutes behind, and sending again would choke it. So a message counts as unanswered only once a ping that was sent
 * after it has come back.
 */
export class InFlight {
  private readonly sent = new Map<number, Sent>();
  /** When each ping that is still out was sent. */
  private pings: number[] = [];
  /** The broker has had everything that was sent before this. */
  private reachedAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly client: MqttClient) {
    client.on('packetsend', ({ cmd }) => cmd === 'pingreq' && this.pings.push(performance.now()));
    client.on('packetreceive', ({ cmd }) => {
      if (cmd !== 'pingresp') return;
      this.reachedAt = this.pings.shift() ?? this.reachedAt;
      // An acknowledgement may be just behind.
      this.timer?.refresh();
    });
  }

  get size(): number {
    return this.sent.size;
  }

  send(message: Message): void {
    let id = -1;
    this.client.publish(message.topic, message.payload, { qos: 1, retain: message.retain }, (error) => {
      if (this.sent.delete(id)) message.done(error ?? 'taken');
      this.restIfIdle();
    });
    id = this.client.getLastMessageId();
    this.sent.set(id, { ...message, at: performance.now(), waitMs: FIRST_WAIT_MS });
    this.timer ??= setInterval(() => this.look(), LOOK_MS);
  }

  /** Left to the library, old messages would go again on reconnecting, one by one and ahead of `live`. */
  abandon(): void {
    for (const id of this.sent.keys()) this.forget(id);
    this.pings = [];
    this.look();
  }

  private look(): void {
    const now = performance.now();
    for (const [id, message] of [...this.sent]) {
      if (now - message.at < message.waitMs) continue;
      if (this.reachedAt > message.at + message.waitMs) this.retry(id, message);
      else if (this.pings.length === 0) this.client.sendPing();
    }
    this.restIfIdle();
  }

  private restIfIdle(): void {
    if (this.sent.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private retry(messageId: number, message: Sent): void {
    const { topic, payload, retain } = message;
    if (message.replaceable) {
      this.forget(messageId);
      message.done('unanswered');
      return;
    }
    message.at = performance.now();
    message.waitMs = Math.min(2 * message.waitMs, LONGEST_WAIT_MS);
    // Under the same id, an answer to either copy settles it, and it takes no more of the broker's window.
    const packet: IPublishPacket = { cmd: 'publish', topic, payload, qos: 1, retain, dup: true, messageId };
    this.client.stream.write(generate(packet, this.client.options));
  }

  private forget(id: number): void {
    this.sent.delete(id);
    this.client.removeOutgoingMessage(id);
  }
}
