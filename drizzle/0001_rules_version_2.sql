CREATE TABLE "days" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"figures" jsonb NOT NULL
);
--> statement-breakpoint
DROP INDEX "entries_links";--> statement-breakpoint
DROP INDEX "attempts_commits";--> statement-breakpoint
ALTER TABLE "levels" ADD COLUMN "covered" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "policies" ADD COLUMN "rules" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "dropped" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "folders" ADD COLUMN "source" text;--> statement-breakpoint
ALTER TABLE "folders" ADD COLUMN "missions" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "repositories" ADD COLUMN "gap" text;--> statement-breakpoint
ALTER TABLE "repositories" ADD COLUMN "landings" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "webhooks" ADD COLUMN "format" text DEFAULT 'standard' NOT NULL;--> statement-breakpoint
ALTER TABLE "webhooks" ADD COLUMN "held_until" bigint;--> statement-breakpoint
ALTER TABLE "webhooks" ADD COLUMN "weekly" jsonb;--> statement-breakpoint
ALTER TABLE "webhooks" ADD COLUMN "report_at" bigint;--> statement-breakpoint
ALTER TABLE "head" ADD COLUMN "refused" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "gap" text;--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "removed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "missions" ADD COLUMN "gaps" text DEFAULT 'unknown' NOT NULL;--> statement-breakpoint
ALTER TABLE "missions" ADD COLUMN "debt" text DEFAULT 'unknown' NOT NULL;--> statement-breakpoint
ALTER TABLE "proofs" ADD COLUMN "files_left_out" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "proofs" ADD COLUMN "seq" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "outcomes" ADD COLUMN "verdict" text;--> statement-breakpoint
ALTER TABLE "outcomes" ADD COLUMN "grade" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "spending" ADD COLUMN "parts" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "findings" ADD COLUMN "cover" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "attempts" ADD COLUMN "checked" jsonb;--> statement-breakpoint
CREATE UNIQUE INDEX "days_version" ON "days" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "days_current" ON "days" USING btree ("id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "levels_covered" ON "levels" USING btree ("project") WHERE valid_to is null and covered;--> statement-breakpoint
CREATE INDEX "entries_pulls" ON "entries" USING gin (regexp_split_to_array(jsonb_path_query_array(body, '$.links[*] ? (@.kind == "pull_request")')::text, '[^0-9]+')) WHERE body->'links' is not null;--> statement-breakpoint
CREATE INDEX "missions_gaps" ON "missions" USING btree ("project","gaps","updated_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "missions_debt" ON "missions" USING btree ("project","debt","updated_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "outcomes_order" ON "outcomes" USING btree ("project","occurred_at");--> statement-breakpoint
CREATE INDEX "findings_cover" ON "findings" USING btree ("project","cover","severity","opened_at","id") WHERE valid_to is null and cover is not null;--> statement-breakpoint
CREATE INDEX "attempts_verdict" ON "attempts" USING btree ("project",((checked->>'verdict') COLLATE "C"),"occurred_at","id") WHERE valid_to is null and ((checked->>'verdict') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "attempts_awaiting_review" ON "attempts" USING btree ("project","occurred_at","id") WHERE valid_to is null and checked->>'verdict' = 'needs_review' and checked->>'review' is null;--> statement-breakpoint
CREATE INDEX "attempts_rolled_back" ON "attempts" USING btree ("project","occurred_at","id") WHERE valid_to is null and judgements->'latest'->>'verdict' = 'rolled_back';--> statement-breakpoint
CREATE INDEX "attempts_commits" ON "attempts" USING gin ("commit_keys") WITH (gin_pending_list_limit=512) WHERE commit_keys is not null;--> statement-breakpoint
CREATE INDEX "levels_closed" ON "levels" USING gist (int8range(valid_from, valid_to)) WHERE valid_to is not null;--> statement-breakpoint
CREATE INDEX "cohorts_closed" ON "cohorts" USING gist (int8range(valid_from, valid_to)) WHERE valid_to is not null;