CREATE EXTENSION IF NOT EXISTS pg_trgm;
--> statement-breakpoint
CREATE TABLE "projects" (
	"key" text COLLATE "C" PRIMARY KEY NOT NULL,
	"classification" text NOT NULL,
	"sample" boolean NOT NULL,
	"created_at" bigint NOT NULL,
	"removed_at" bigint,
	"swept_at" bigint,
	"payload_days" integer,
	"state_version" integer NOT NULL,
	"rebuilt_at" bigint,
	"rebuild_error" text
);
--> statement-breakpoint
CREATE TABLE "secrets" (
	"name" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_in_links" (
	"hash" text PRIMARY KEY NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_in_tries" (
	"login" text COLLATE "C" NOT NULL,
	"at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"hash" text NOT NULL,
	"role" text NOT NULL,
	"projects" jsonb NOT NULL,
	"agent" text,
	"created_at" bigint NOT NULL,
	"revoked_at" bigint,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"login" text COLLATE "C" NOT NULL,
	"password_hash" text,
	"admin" boolean NOT NULL,
	"disabled" boolean DEFAULT false NOT NULL,
	"roles" jsonb NOT NULL,
	"session_epoch" integer DEFAULT 0 NOT NULL,
	"created_at" bigint NOT NULL,
	"seen_at" bigint,
	"last_visit_at" bigint,
	CONSTRAINT "users_login_unique" UNIQUE("login")
);
--> statement-breakpoint
CREATE TABLE "levels" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"revision" integer NOT NULL,
	"decision" jsonb NOT NULL,
	"entry" text NOT NULL,
	"decided_at" bigint NOT NULL,
	"changed_at" bigint NOT NULL,
	"waiting" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "policies" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"version" integer NOT NULL,
	"policy" jsonb NOT NULL,
	"caps" jsonb NOT NULL,
	"entry" text
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"webhook" text COLLATE "C" NOT NULL,
	"host" text NOT NULL,
	"title" text NOT NULL,
	"state" text NOT NULL,
	"detail" text NOT NULL,
	"tries" integer NOT NULL,
	"retry_at" bigint,
	"entry" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "folders" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"path" text NOT NULL,
	"format" text,
	"resource" text,
	"cadence" text NOT NULL,
	"due_at" bigint NOT NULL,
	"read_at" bigint,
	"problem" text
);
--> statement-breakpoint
CREATE TABLE "jobs" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"kind" text NOT NULL,
	"subject" text COLLATE "C" NOT NULL,
	"task" jsonb NOT NULL,
	"state" text NOT NULL,
	"due_at" bigint NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "repositories" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"resource" text NOT NULL,
	"path" text NOT NULL,
	"branch" text NOT NULL,
	"fetch" boolean NOT NULL,
	"commit" text,
	"goals" jsonb NOT NULL,
	"problem" text,
	"checked_at" bigint
);
--> statement-breakpoint
CREATE TABLE "webhooks" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"url" text NOT NULL,
	"secret" text NOT NULL,
	"workbench_url" text NOT NULL,
	"gone" boolean NOT NULL,
	"position" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "entries" (
	"project" text COLLATE "C" NOT NULL,
	"seq" bigint NOT NULL,
	"position" bigint NOT NULL,
	"id" text COLLATE "C" NOT NULL,
	"type" text COLLATE "C" NOT NULL,
	"schema_version" integer NOT NULL,
	"subject" text COLLATE "C" NOT NULL,
	"occurred_at" bigint NOT NULL,
	"sender" jsonb NOT NULL,
	"origin" jsonb,
	"body" jsonb NOT NULL,
	"body_digest" text NOT NULL,
	"payload_digest" text,
	"fingerprint" text,
	"hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "head" (
	"single" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"position" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "payloads" (
	"project" text COLLATE "C" NOT NULL,
	"digest" text NOT NULL,
	"state" text NOT NULL,
	"text" text,
	"bytes" integer NOT NULL,
	"cut" boolean NOT NULL,
	"stored_at" bigint NOT NULL,
	CONSTRAINT "payloads_project_digest_pk" PRIMARY KEY("project","digest")
);
--> statement-breakpoint
CREATE TABLE "sources" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"name" text NOT NULL,
	"state" text NOT NULL,
	"notes" jsonb NOT NULL,
	"read_at" bigint NOT NULL,
	"last_good_at" bigint,
	"entry" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "mission_series" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"name" text,
	"newest" jsonb,
	"signals" jsonb NOT NULL,
	"skip_streak" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "missions" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"key" text COLLATE "C" NOT NULL,
	"revision" integer NOT NULL,
	"series_id" text COLLATE "C" NOT NULL,
	"series" text,
	"title" text NOT NULL,
	"tool" text,
	"resource" text,
	"status" text NOT NULL,
	"retracted" boolean NOT NULL,
	"updated_at" bigint NOT NULL,
	"reasons" jsonb NOT NULL,
	"overview" jsonb NOT NULL,
	"tally" jsonb NOT NULL,
	"watch" jsonb NOT NULL,
	"reading" jsonb,
	"entry" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "proposals" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"owner_id" text COLLATE "C" NOT NULL,
	"mission_id" text COLLATE "C" NOT NULL,
	"revision" integer NOT NULL,
	"state" text NOT NULL,
	"suggestion" jsonb NOT NULL,
	"proposed_at" bigint NOT NULL,
	"entry" text NOT NULL,
	"decision" jsonb
);
--> statement-breakpoint
CREATE TABLE "goals" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"key" text COLLATE "C" NOT NULL,
	"revision" integer NOT NULL,
	"definition" jsonb,
	"status" text NOT NULL,
	"since" bigint NOT NULL,
	"standing" jsonb NOT NULL,
	"requests" jsonb NOT NULL,
	"schedule" jsonb
);
--> statement-breakpoint
CREATE TABLE "proofs" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"goal_id" text COLLATE "C" NOT NULL,
	"goal_version" integer NOT NULL,
	"ordered_at" bigint NOT NULL,
	"requested_at" bigint NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"occurred_at" bigint NOT NULL,
	"branch" text,
	"commit" text,
	"commit_key" text COLLATE "C",
	"parent" text,
	"pinned" boolean NOT NULL,
	"retracted" boolean NOT NULL,
	"result" text NOT NULL,
	"detail" text,
	"counts" jsonb,
	"changed_files" jsonb NOT NULL,
	"request" text,
	"evidence" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "cohorts" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"dimensions" jsonb NOT NULL,
	"known_at" bigint NOT NULL,
	"models" jsonb NOT NULL,
	"merged_only" boolean NOT NULL,
	"all_time" jsonb NOT NULL,
	"measures" jsonb NOT NULL,
	"recent" "bytea" NOT NULL,
	"decided" "bytea" NOT NULL,
	"critical_events" integer NOT NULL,
	"critical_raised" jsonb NOT NULL,
	"rollbacks_raised" jsonb NOT NULL,
	"active_at" bigint NOT NULL,
	"provider" jsonb,
	"evidence" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "outcomes" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"cohort_id" text COLLATE "C" NOT NULL,
	"work_item" text COLLATE "C" NOT NULL,
	"attempt_id" text COLLATE "C" NOT NULL,
	"occurred_at" bigint NOT NULL,
	"class" text,
	"excluded" text,
	"tries" integer NOT NULL,
	"last" jsonb,
	"measures" jsonb NOT NULL,
	"cost_usd" double precision,
	"duration_ms" double precision
);
--> statement-breakpoint
CREATE TABLE "spending" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"cost_usd" double precision NOT NULL
);
--> statement-breakpoint
CREATE TABLE "scan_lines" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"scanned_at" bigint
);
--> statement-breakpoint
CREATE TABLE "scan_results" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"line_id" text COLLATE "C" NOT NULL,
	"tool" text NOT NULL,
	"resource" text,
	"result" jsonb NOT NULL,
	"open" boolean NOT NULL,
	"baseline" boolean NOT NULL,
	"entry" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "findings" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"detector" text NOT NULL,
	"subject_kind" text NOT NULL,
	"subject_id" text COLLATE "C" NOT NULL,
	"revision" integer NOT NULL,
	"state" text NOT NULL,
	"severity" text COLLATE "C" NOT NULL,
	"observation" jsonb NOT NULL,
	"observations" integer NOT NULL,
	"first_observed" bigint NOT NULL,
	"last_observed" bigint NOT NULL,
	"opened_at" bigint NOT NULL,
	"suppressed_until" bigint,
	"escalated_at" bigint,
	"resolved_at" bigint,
	"resolution" text,
	"remediated" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "attempts" (
	"id" text COLLATE "C" NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"valid_from" bigint NOT NULL,
	"valid_to" bigint,
	"key" text COLLATE "C" NOT NULL,
	"revision" integer NOT NULL,
	"occurred_at" bigint NOT NULL,
	"cohort_id" text COLLATE "C",
	"outcome_id" text COLLATE "C",
	"mission" text COLLATE "C",
	"report" jsonb,
	"retracted" boolean NOT NULL,
	"gate" text COLLATE "C" NOT NULL,
	"reasons" jsonb NOT NULL,
	"criteria" jsonb NOT NULL,
	"verifiers" jsonb NOT NULL,
	"self_reported" integer NOT NULL,
	"requested_at" bigint,
	"judgements" jsonb NOT NULL,
	"critical_events" jsonb NOT NULL,
	"commits" jsonb NOT NULL,
	"commit_keys" text[],
	"checks" jsonb NOT NULL,
	"evidence" jsonb NOT NULL
);
--> statement-breakpoint
ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "folders" ADD CONSTRAINT "folders_project_projects_key_fk" FOREIGN KEY ("project") REFERENCES "public"."projects"("key") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "repositories" ADD CONSTRAINT "repositories_project_projects_key_fk" FOREIGN KEY ("project") REFERENCES "public"."projects"("key") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "webhooks" ADD CONSTRAINT "webhooks_project_projects_key_fk" FOREIGN KEY ("project") REFERENCES "public"."projects"("key") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "sign_in_tries_login" ON "sign_in_tries" USING btree ("login");--> statement-breakpoint
CREATE UNIQUE INDEX "levels_version" ON "levels" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "levels_current" ON "levels" USING btree ("project","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "levels_waiting" ON "levels" USING btree ("project") WHERE valid_to is null and waiting;--> statement-breakpoint
CREATE INDEX "levels_waiting_at" ON "levels" USING gist (int8range(valid_from, valid_to)) WHERE waiting;--> statement-breakpoint
CREATE UNIQUE INDEX "policies_version" ON "policies" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "policies_current" ON "policies" USING btree ("project","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE UNIQUE INDEX "deliveries_version" ON "deliveries" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "deliveries_latest" ON "deliveries" USING btree ("webhook","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "jobs_due" ON "jobs" USING btree ("state","due_at");--> statement-breakpoint
CREATE UNIQUE INDEX "entries_id" ON "entries" USING btree ("id");--> statement-breakpoint
CREATE UNIQUE INDEX "entries_order" ON "entries" USING btree ("project","position","seq");--> statement-breakpoint
CREATE INDEX "entries_subject" ON "entries" USING btree ("subject","position","seq");--> statement-breakpoint
CREATE INDEX "entries_goal" ON "entries" USING btree ("project",((body->>'goal') COLLATE "C"),"position","seq") WHERE type = 'proof';--> statement-breakpoint
CREATE INDEX "entries_moves" ON "entries" USING btree ("subject","position") WHERE type = 'autonomy.decided' and body->>'kind' not in ('hold', 'maintain');--> statement-breakpoint
CREATE INDEX "entries_type" ON "entries" USING btree ("project","type","position","seq");--> statement-breakpoint
CREATE INDEX "entries_text" ON "entries" USING gin (((coalesce(body->>'id', '') || ' ' || coalesce(body->>'attempt', '') || ' ' || coalesce(body->>'goal', '') || ' ' || coalesce(body->>'commit', '') || ' ' || coalesce(body->>'title', '') || ' ' || coalesce(body->>'summary', '') || ' ' || coalesce(body->'observation'->>'title', '') || ' ' || coalesce(sender->>'name', '') || ' ' || coalesce(origin->>'id', '') || ' ' || coalesce(origin->>'label', '')) COLLATE "default") gin_trgm_ops) WITH (gin_pending_list_limit=512);--> statement-breakpoint
CREATE INDEX "entries_resource" ON "entries" USING btree ("project",((coalesce(body->'cohort', body->'observation'->'context', body)->>'resource') COLLATE "C"),"position","seq") WHERE ((coalesce(body->'cohort', body->'observation'->'context', body)->>'resource') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "entries_capability" ON "entries" USING btree ("project",((coalesce(body->'cohort', body->'observation'->'context', body)->>'capability') COLLATE "C"),"position","seq") WHERE ((coalesce(body->'cohort', body->'observation'->'context', body)->>'capability') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "entries_agent" ON "entries" USING btree ("project",((coalesce(body->'cohort', body->'observation'->'context', body)->>'agent') COLLATE "C"),"position","seq") WHERE ((coalesce(body->'cohort', body->'observation'->'context', body)->>'agent') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "entries_model" ON "entries" USING btree ("project",((coalesce(body->'cohort', body->'observation'->'context', body)->>'model') COLLATE "C"),"position","seq") WHERE ((coalesce(body->'cohort', body->'observation'->'context', body)->>'model') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "entries_mission" ON "entries" USING btree ("project",((body->>'mission') COLLATE "C"),"position","seq") WHERE ((body->>'mission') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "entries_retractions" ON "entries" USING btree ("subject") WHERE type = 'evidence.retracted';--> statement-breakpoint
CREATE INDEX "entries_origin" ON "entries" USING btree ((origin->>'id')) WHERE origin is not null;--> statement-breakpoint
CREATE INDEX "entries_links" ON "entries" USING gin ((body->'links') jsonb_path_ops) WHERE body->'links' is not null;--> statement-breakpoint
CREATE INDEX "payloads_kept" ON "payloads" USING btree ("project","stored_at") WHERE state = 'kept';--> statement-breakpoint
CREATE UNIQUE INDEX "sources_version" ON "sources" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "sources_current" ON "sources" USING btree ("project","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE UNIQUE INDEX "mission_series_version" ON "mission_series" USING btree ("id","valid_from");--> statement-breakpoint
CREATE UNIQUE INDEX "missions_version" ON "missions" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "missions_current" ON "missions" USING btree ("project","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "missions_closed" ON "missions" USING gist (int8range(valid_from, valid_to)) WHERE valid_to is not null;--> statement-breakpoint
CREATE INDEX "missions_text" ON "missions" USING gin (((coalesce(key, '') || ' ' || coalesce(title, '') || ' ' || coalesce(tool, '') || ' ' || coalesce(series, '')) COLLATE "default") gin_trgm_ops) WITH (gin_pending_list_limit=512);--> statement-breakpoint
CREATE INDEX "missions_order" ON "missions" USING btree ("project","updated_at","id","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "missions_status" ON "missions" USING btree ("project","status","updated_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "missions_resource" ON "missions" USING btree ("project","resource","updated_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "missions_key" ON "missions" USING btree ("project","key","updated_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "missions_series" ON "missions" USING btree ("series_id");--> statement-breakpoint
CREATE UNIQUE INDEX "proposals_version" ON "proposals" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "proposals_owner" ON "proposals" USING btree ("owner_id");--> statement-breakpoint
CREATE INDEX "proposals_closed" ON "proposals" USING gist (int8range(valid_from, valid_to)) WHERE valid_to is not null;--> statement-breakpoint
CREATE INDEX "proposals_text" ON "proposals" USING gin (((coalesce(suggestion->>'title', '')) COLLATE "default") gin_trgm_ops) WITH (gin_pending_list_limit=512);--> statement-breakpoint
CREATE INDEX "proposals_order" ON "proposals" USING btree ("project","proposed_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "proposals_state" ON "proposals" USING btree ("project","state","proposed_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE UNIQUE INDEX "goals_version" ON "goals" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "goals_current" ON "goals" USING btree ("project","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE UNIQUE INDEX "proofs_version" ON "proofs" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "proofs_order" ON "proofs" USING btree ("goal_id","ordered_at","requested_at","key","valid_from");--> statement-breakpoint
CREATE INDEX "proofs_commit" ON "proofs" USING btree ("project","commit_key") WHERE commit_key is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "cohorts_version" ON "cohorts" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "cohorts_current" ON "cohorts" USING btree ("project","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE UNIQUE INDEX "outcomes_version" ON "outcomes" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "outcomes_cohort" ON "outcomes" USING btree ("cohort_id","occurred_at","work_item","valid_from");--> statement-breakpoint
CREATE INDEX "outcomes_excluded" ON "outcomes" USING btree ("cohort_id","occurred_at") WHERE excluded is not null;--> statement-breakpoint
CREATE INDEX "outcomes_decided" ON "outcomes" USING btree ("cohort_id","occurred_at","work_item") WHERE valid_to is null and class in ('passed', 'failed');--> statement-breakpoint
CREATE INDEX "outcomes_undecided" ON "outcomes" USING btree ("cohort_id","occurred_at") WHERE valid_to is null and class in ('notTested', 'inconclusive');--> statement-breakpoint
CREATE UNIQUE INDEX "spending_version" ON "spending" USING btree ("id","valid_from");--> statement-breakpoint
CREATE UNIQUE INDEX "scan_lines_version" ON "scan_lines" USING btree ("id","valid_from");--> statement-breakpoint
CREATE UNIQUE INDEX "scan_results_version" ON "scan_results" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "scan_results_open" ON "scan_results" USING btree ("line_id") WHERE valid_to is null and open;--> statement-breakpoint
CREATE UNIQUE INDEX "findings_version" ON "findings" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "findings_subject" ON "findings" USING btree ("subject_id","opened_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "findings_closed" ON "findings" USING gist (int8range(valid_from, valid_to)) WHERE valid_to is not null;--> statement-breakpoint
CREATE INDEX "findings_text" ON "findings" USING gin (((coalesce(detector, '') || ' ' || coalesce(observation->>'title', '') || ' ' || coalesce(observation->>'detail', '')) COLLATE "default") gin_trgm_ops) WITH (gin_pending_list_limit=512);--> statement-breakpoint
CREATE INDEX "findings_order" ON "findings" USING btree ("project","opened_at","id","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "findings_severity" ON "findings" USING btree ("project",severity,"opened_at","id") WHERE valid_to is null and severity is not null;--> statement-breakpoint
CREATE INDEX "findings_resource" ON "findings" USING btree ("project",((observation->'context'->>'resource') COLLATE "C"),"opened_at","id") WHERE valid_to is null and ((observation->'context'->>'resource') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "findings_capability" ON "findings" USING btree ("project",((observation->'context'->>'capability') COLLATE "C"),"opened_at","id") WHERE valid_to is null and ((observation->'context'->>'capability') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "findings_agent" ON "findings" USING btree ("project",((observation->'context'->>'agent') COLLATE "C"),"opened_at","id") WHERE valid_to is null and ((observation->'context'->>'agent') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "findings_model" ON "findings" USING btree ("project",((observation->'context'->>'model') COLLATE "C"),"opened_at","id") WHERE valid_to is null and ((observation->'context'->>'model') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "findings_mission" ON "findings" USING btree ("project",((observation->'context'->>'mission') COLLATE "C"),"opened_at","id") WHERE valid_to is null and ((observation->'context'->>'mission') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "findings_cohort" ON "findings" USING btree ("project",((observation->'context'->>'cohortId') COLLATE "C"),"opened_at","id") WHERE valid_to is null and ((observation->'context'->>'cohortId') COLLATE "C") is not null;--> statement-breakpoint
CREATE INDEX "findings_open" ON "findings" USING btree ("project","opened_at","id") WHERE valid_to is null and state <> 'resolved';--> statement-breakpoint
CREATE INDEX "findings_open_at" ON "findings" USING gist (int8range(valid_from, valid_to)) WHERE state <> 'resolved';--> statement-breakpoint
CREATE UNIQUE INDEX "attempts_version" ON "attempts" USING btree ("id","valid_from");--> statement-breakpoint
CREATE INDEX "attempts_closed" ON "attempts" USING gist (int8range(valid_from, valid_to)) WHERE valid_to is not null;--> statement-breakpoint
CREATE INDEX "attempts_text" ON "attempts" USING gin (((coalesce(key, '') || ' ' || coalesce(report->>'title', '') || ' ' || coalesce(report->>'workItem', '')) COLLATE "default") gin_trgm_ops) WITH (gin_pending_list_limit=512);--> statement-breakpoint
CREATE INDEX "attempts_order" ON "attempts" USING btree ("project","occurred_at","id","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "attempts_cohort" ON "attempts" USING btree ("cohort_id","occurred_at","id","valid_from") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "attempts_gate" ON "attempts" USING btree ("project","gate","occurred_at","id") WHERE valid_to is null;--> statement-breakpoint
CREATE INDEX "attempts_mission" ON "attempts" USING btree ("project","mission","occurred_at","id") WHERE valid_to is null and mission is not null;--> statement-breakpoint
CREATE INDEX "attempts_pending" ON "attempts" USING btree ("project","occurred_at","id") WHERE valid_to is null and requested_at is not null;--> statement-breakpoint
CREATE INDEX "attempts_waiting" ON "attempts" USING btree ("project","occurred_at","id") WHERE valid_to is null and report is null;--> statement-breakpoint
CREATE INDEX "attempts_critical" ON "attempts" USING btree ("project","occurred_at","id") WHERE valid_to is null and critical_events <> '[]';--> statement-breakpoint
CREATE INDEX "attempts_outcome" ON "attempts" USING btree ("outcome_id");--> statement-breakpoint
CREATE INDEX "attempts_commits" ON "attempts" USING gin ("commit_keys") WHERE commit_keys is not null;--> statement-breakpoint
INSERT INTO "head" ("position") VALUES (0);
--> statement-breakpoint
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE EXCEPTION 'The ledger is append-only: % is refused', TG_OP;
END $$;
--> statement-breakpoint
CREATE TRIGGER entries_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "entries"
	FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
--> statement-breakpoint
-- Each closed row leaves a dead open-ended entry in a GiST index, and reads slow down until a vacuum.
ALTER TABLE "findings" SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
--> statement-breakpoint
ALTER TABLE "levels" SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
