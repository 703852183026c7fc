interface Failure { errorCode?: string; error?: string; nextAction?: string }
interface Listing { more?: boolean; unreadable?: string[] }
interface RunPage extends Listing { runs: Run[] }
interface Target { project_id: string; room: string }
interface Run extends Failure {
  runId: string; projectId: string; alias: string; state: string; stage: string; sent: string;
  conversationId?: string; threadMode: string; kind: string; origin?: string;
  startedAt: string; totalMs: number; excerpt: string; promptHtml?: string; answerHtml?: string;
}
interface Room { alias: string; conversationId: string; conversationUrl: string; title: string; calls: number }
interface Repository { id: string; name: string; root: string; rooms?: Room[] }
interface Supervisor extends Failure {
  projectId: string; alias: string; goal: string; running: boolean; replies: number; maxReplies: number; stopReason: string; startedAt: string;
}
interface Overview extends Listing {
  finishedChangedAt: string;
  repositories?: Repository[]; live?: Run[]; supervisors?: Supervisor[];
  lock?: { busy: boolean; owner?: { runId: string; operation: string; pid: number; hostname: string }; cooldownUntil?: string };
}
interface Work extends Listing {
  changes?: { id: string; kind: string; task_id: string; created_at: string; summary: string }[];
  tasks?: { id: string; title: string; status: string; claimed_by: string }[];
}
interface Hit { runId: string; alias: string; repoRoot: string; excerpt: string }
interface Receipt extends Failure {
  runId: string; state: string; sent: string; origin?: string; startedAt: string; totalMs: number; warnings?: string[];
  project: { projectId: string; displayName: string };
  room: { alias: string; conversationUrl: string };
  chatgpt: { intelligence: string; model: string };
  steps?: { step: string; ok: boolean; ms: number }[];
  upload: { files?: { name: string; bytes: number; scan: string; skipped?: string }[] };
  repoContext: { bundle?: { redacted?: { file: string; line: number; rule: string }[] } };
  response: { text: string; partial: boolean; files?: { name: string; bytes: number }[] };
}
interface RunDetail {
  receipt: Receipt; prompt: string; promptHtml: string; answerHtml: string;
  verified: boolean; verifyError?: string; hasScreenshot: boolean;
}
type Child = Node | string | false | null | undefined;
/** A view is built once for an address, and refreshed on each poll. */
interface View { title: string; nodes: Child[]; refresh(overview: Overview): Promise<void>; close?(): void }
