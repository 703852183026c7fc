/** site.toml, which every page script receives. */
declare const site: {
  edited: boolean;
  generations: string[];
  common: Record<string, string>;
  generation: Record<string, Record<string, string>>;
  content: Record<string, string>;
  labels: Record<string, string[]>;
  patterns: Record<string, string>;
  notices: Record<string, string>;
};

/** Identifies one exchange: by the token in its first line, else by its id, else it is the newest. */
type Anchor = { token?: string; turnId?: string; afterTurnId?: string };
type Notice = { kind: string; text: string };
type Point = { x: number; y: number };

declare function snapshotContent(roots: Element[], content: Record<string, string>): Promise<unknown>;
