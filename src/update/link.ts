import type { MqttClient } from 'mqtt';

/** Twice the largest release or chunk. A packet that runs past this is not waited for. */
const MAX_PACKET_BYTES = 32_768;
/** What a topic may waste of the link in one window before it is left alone. */
const WASTE_BYTES = 131_072;
const WASTE_WINDOW_MS = 600_000;
/** A new message counts as at least this much, since it can also cost an event and a status. */
const LEAST_WASTE_BYTES = 4096;
const FIRST_REST_MS = 60_000;
const LONGEST_REST_MS = 3_600_000;

/** Follows one topic at a time, through reconnections, for as long as it wastes little of a metered link. */
export class Subscription {
  onMessage: (payload: Buffer) => void = () => {};
  /** Why the topic is not being followed. */
  problem: string | null = null;
  /** When the broker granted the subscription; null while there is none. */
  grantedAt: number | null = null;

  private topic: string | null = null;
  private wasted = { bytes: 0, since: performance.now() };
  private restMs = FIRST_REST_MS;
  private resting: NodeJS.Timeout | undefined;

  constructor(private readonly client: MqttClient) {
    client.on('connect', () => this.subscribe());
    client.on('close', () => {
      this.grantedAt = null;
    });
    client.on('message', (topic, payload, { retain }) => {
      if (topic !== this.topic || this.resting) return;
      // The retained message comes again with each connection, which on a bad link is often.
      this.waste(retain ? payload.length : Math.max(payload.length, LEAST_WASTE_BYTES));
      this.onMessage(payload);
    });
  }

  follow(topic: string | null): void {
    this.unsubscribe();
    this.topic = topic;
    this.subscribe();
  }

  /** Every message counts as waste until `forgive` is called. */
  waste(bytes: number, cause = 'too many useless messages came'): void {
    if (!this.topic || this.resting) return;
    const now = performance.now();
    if (now - this.wasted.since > WASTE_WINDOW_MS) {
      this.wasted = { bytes: 0, since: now };
      this.restMs = FIRST_REST_MS;
    }
    this.wasted.bytes += bytes;
    if (this.wasted.bytes <= WASTE_BYTES) return;
    this.unsubscribe();
    this.problem = `${cause} on ${this.topic}, which is being left alone for ${this.restMs / 60_000} min`;
    this.wasted = { bytes: 0, since: now + this.restMs };
    this.resting = setTimeout(() => this.forgive(), this.restMs).unref();
    this.restMs = Math.min(2 * this.restMs, LONGEST_REST_MS);
  }

  /** For when something of use has come. It ends a rest. */
  forgive(): void {
    this.wasted.bytes = 0;
    if (!this.resting) return;
    clearTimeout(this.resting);
    this.resting = undefined;
    this.problem = null;
    this.subscribe();
  }

  /** QoS 0 is enough: the messages are retained, so one that is lost comes again with the next connection. */
  private subscribe(): void {
    const { client, topic } = this;
    if (!topic || this.resting || !client.connected) return;
    client.subscribe(topic, { qos: 0 }, (error) => {
      if (topic !== this.topic || this.resting) return;
      this.grantedAt = error ? null : performance.now();
      this.problem = error && client.connected ? `the broker refused a subscription to ${topic}` : null;
      // Some brokers answer a forbidden subscription by hanging up, which must not keep forecasts from going out.
      if (error) this.waste(LEAST_WASTE_BYTES, 'the link keeps dropping at a subscription');
    });
  }

  private unsubscribe(): void {
    this.grantedAt = null;
    if (this.topic && !this.resting && this.client.connected) this.client.unsubscribe(this.topic, () => {});
  }
}

/** What updates use of the rig's connection to its broker. The client must not resubscribe by itself. */
export class Link {
  readonly releases: Subscription;
  readonly chunks: Subscription;
  /** Received since the last whole packet. */
  private partialBytes = 0;

  constructor(private readonly client: MqttClient) {
    this.releases = new Subscription(client);
    this.chunks = new Subscription(client);
    client.on('packetreceive', () => {
      this.partialBytes = 0;
    });
    client.on('connect', () => client.stream.prependListener('data', ({ length }: Buffer) => this.count(length)));
  }

  /** Whether a packet is part of the way across. */
  get receiving(): boolean {
    return this.partialBytes > 0;
  }

  /** MQTT lets a message be 256 MB, and hanging up is the only way not to receive it. */
  private count(bytes: number): void {
    if (this.partialBytes <= MAX_PACKET_BYTES) {
      this.partialBytes += bytes;
      return;
    }
    this.partialBytes = 0;
    this.client.stream.destroy();
    for (const each of [this.releases, this.chunks]) each.waste(Number.POSITIVE_INFINITY, 'an oversize message came');
  }
}
