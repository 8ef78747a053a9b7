ALTER TABLE "deliveries" ADD COLUMN "dropped" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "folders" ADD COLUMN "source" text;--> statement-breakpoint
ALTER TABLE "folders" ADD COLUMN "missions" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "webhooks" ADD COLUMN "held_until" bigint;--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "removed" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "missions" ADD COLUMN "gaps" text DEFAULT 'unknown' NOT NULL;--> statement-breakpoint
ALTER TABLE "missions" ADD COLUMN "debt" text DEFAULT 'unknown' NOT NULL;--> statement-breakpoint
CREATE INDEX "missions_gaps" ON "missions" USING btree ("project","gaps","updated_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "missions_debt" ON "missions" USING btree ("project","debt","updated_at","id") WHERE valid_to is null;