DROP INDEX "entries_links";--> statement-breakpoint
ALTER TABLE "policies" ADD COLUMN "rules" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "head" ADD COLUMN "refused" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "proofs" ADD COLUMN "files_left_out" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "proofs" ADD COLUMN "seq" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "spending" ADD COLUMN "parts" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
CREATE INDEX "entries_pulls" ON "entries" USING gin (regexp_split_to_array(jsonb_path_query_array(body, '$.links[*] ? (@.kind == "pull_request")')::text, '[^0-9]+')) WHERE body->'links' is not null;