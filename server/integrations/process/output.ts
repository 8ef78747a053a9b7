/** Keeps the beginning and the end of a stream. */
export class Output {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private tailBytes = 0;
  private dropped = 0;
  private total = 0;

  /** About this many bytes are kept of each end. */
  constructor(private readonly keptBytes: number) {}

  /** Returns how many bytes have come in all. */
  add(chunk: Buffer): number {
    if (this.total < this.keptBytes) this.head.push(chunk);
    else {
      this.tail.push(chunk);
      this.tailBytes += chunk.length;
    }
    while (this.tailBytes > this.keptBytes) {
      const length = this.tail.shift()?.length ?? 0;
      this.tailBytes -= length;
      this.dropped += length;
    }
    this.total += chunk.length;
    return this.total;
  }

  text(): string {
    const gap = Buffer.from(this.dropped > 0 ? `\n[${this.dropped} bytes left out]\n` : "");
    return Buffer.concat([...this.head, gap, ...this.tail])
      .toString()
      .replaceAll("\0", "\uFFFD");
  }
}
