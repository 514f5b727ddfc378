SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA md;
CREATE SCHEMA mirror;
CREATE SCHEMA stage;
CREATE SCHEMA tidemark_capture;
COMMENT ON SCHEMA tidemark_capture IS 'Made by Tidemark, and dropped with its last change log';
CREATE FUNCTION stage.process_row(operation text, ibmsnap_operation text, load_status bigint, ibmsnap_logmarker timestamp with time zone, source text DEFAULT NULL::text) RETURNS integer
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$SELECT CASE WHEN source IS NULL THEN CASE upper(operation)
    WHEN 'A' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND true AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'D' THEN CASE WHEN ibmsnap_operation = 'D' AND load_status > -1 AND load_status < 0 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'I' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status = -1 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'J' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status = -1 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'L' THEN CASE WHEN true AND true AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'N' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status = -1 AND true THEN 1 ELSE 0 END
    WHEN 'U' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status > -1 AND load_status < 0 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'V' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status > -1 AND load_status < 0 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    ELSE "stage"."tidemark_refuse"('process_row: the operation must be one of [A, D, I, J, L, N, U, V]') END
WHEN lower(source) = lower(E'shop') THEN CASE upper(operation)
    WHEN 'A' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND true AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'D' THEN CASE WHEN ibmsnap_operation = 'D' AND load_status > -1 AND load_status < 0 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'I' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status = -1 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'J' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status = -1 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'L' THEN CASE WHEN true AND true AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'N' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status = -1 AND true THEN 1 ELSE 0 END
    WHEN 'U' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status > -1 AND load_status < 0 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' AND ibmsnap_logmarker <= timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    WHEN 'V' THEN CASE WHEN ibmsnap_operation IN ('I', 'U') AND load_status > -1 AND load_status < 0 AND ibmsnap_logmarker > timestamptz '1970-01-01T00:00:00Z' THEN 1 ELSE 0 END
    ELSE "stage"."tidemark_refuse"('process_row: the operation must be one of [A, D, I, J, L, N, U, V]') END
ELSE "stage"."tidemark_refuse"('process_row: this area has no source ' || source) END$$;
CREATE FUNCTION stage.tidemark_refuse(message text) RETURNS integer
    LANGUAGE plpgsql STABLE PARALLEL SAFE
    AS $$ BEGIN RAISE invalid_parameter_value USING MESSAGE = message; END $$;
CREATE FUNCTION tidemark_capture.row_public_items_cb29457b55db() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
  old1 integer; new1 integer;
BEGIN
  BEGIN
    IF pg_typeof(coalesce(NEW."id", NULL)) <> 'integer'::regtype THEN
      RAISE datatype_mismatch;
    END IF;
    old1 := OLD."id"; new1 := NEW."id";
  EXCEPTION WHEN OTHERS THEN
    BEGIN
      -- The session may have planned the lines above while a key had another type.
      EXECUTE 'SELECT ($1)."id", ($2)."id" WHERE NOT (pg_typeof(coalesce(($2)."id", NULL)) <> ''integer''::regtype)' INTO STRICT old1, new1 USING OLD, NEW;
    EXCEPTION WHEN OTHERS THEN
      INSERT INTO tidemark_capture.gap VALUES ('public_items_cb29457b55db', pg_current_xact_id(), 'COLUMN') ON CONFLICT DO NOTHING;
      RETURN NULL;
    END;
  END;
  IF old1 = new1 OR TG_OP = 'INSERT' THEN
    INSERT INTO tidemark_capture.log_public_items_cb29457b55db VALUES (pg_current_xact_id(), clock_timestamp(), new1);
  ELSIF TG_OP = 'DELETE' THEN
    INSERT INTO tidemark_capture.log_public_items_cb29457b55db VALUES (pg_current_xact_id(), clock_timestamp(), old1);
  ELSE
    INSERT INTO tidemark_capture.log_public_items_cb29457b55db VALUES (pg_current_xact_id(), clock_timestamp(), old1);
    INSERT INTO tidemark_capture.log_public_items_cb29457b55db VALUES (pg_current_xact_id(), clock_timestamp(), new1);
  END IF;
  RETURN NEW;
END
$_$;
CREATE FUNCTION tidemark_capture.row_public_orders_5a8c85681c47() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
  old1 integer; new1 integer;
BEGIN
  BEGIN
    IF pg_typeof(coalesce(NEW."id", NULL)) <> 'integer'::regtype THEN
      RAISE datatype_mismatch;
    END IF;
    old1 := OLD."id"; new1 := NEW."id";
  EXCEPTION WHEN OTHERS THEN
    BEGIN
      -- The session may have planned the lines above while a key had another type.
      EXECUTE 'SELECT ($1)."id", ($2)."id" WHERE NOT (pg_typeof(coalesce(($2)."id", NULL)) <> ''integer''::regtype)' INTO STRICT old1, new1 USING OLD, NEW;
    EXCEPTION WHEN OTHERS THEN
      INSERT INTO tidemark_capture.gap VALUES ('public_orders_5a8c85681c47', pg_current_xact_id(), 'COLUMN') ON CONFLICT DO NOTHING;
      RETURN NULL;
    END;
  END;
  IF old1 = new1 OR TG_OP = 'INSERT' THEN
    INSERT INTO tidemark_capture.log_public_orders_5a8c85681c47 VALUES (pg_current_xact_id(), clock_timestamp(), new1);
  ELSIF TG_OP = 'DELETE' THEN
    INSERT INTO tidemark_capture.log_public_orders_5a8c85681c47 VALUES (pg_current_xact_id(), clock_timestamp(), old1);
  ELSE
    INSERT INTO tidemark_capture.log_public_orders_5a8c85681c47 VALUES (pg_current_xact_id(), clock_timestamp(), old1);
    INSERT INTO tidemark_capture.log_public_orders_5a8c85681c47 VALUES (pg_current_xact_id(), clock_timestamp(), new1);
  END IF;
  RETURN NEW;
END
$_$;
CREATE FUNCTION tidemark_capture.truncate_public_items_cb29457b55db() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
  counter CONSTANT text := 'tidemark.truncated_public_items_cb29457b55db';
  logged bigint;
  room bigint;
  present bigint;
  retyped boolean;
BEGIN
  logged := coalesce(nullif(current_setting(counter, true), ''), '0');
  SELECT truncate_limit - logged INTO STRICT room FROM tidemark_capture.change_log WHERE name = 'public_items_cb29457b55db';
  EXECUTE 'SELECT count(*), bool_or(pg_typeof(coalesce(t."id", NULL)) <> ''integer''::regtype) FROM (SELECT * FROM ONLY ' || TG_RELID::regclass || ' LIMIT $1) t' INTO present, retyped USING room + 1;
  IF retyped THEN
    RAISE datatype_mismatch;
  ELSIF present > room THEN
    INSERT INTO tidemark_capture.gap VALUES ('public_items_cb29457b55db', pg_current_xact_id(), 'TRUNCATE_LIMIT') ON CONFLICT DO NOTHING;
    RETURN NULL;
  END IF;
  EXECUTE 'INSERT INTO tidemark_capture.log_public_items_cb29457b55db SELECT pg_current_xact_id(), clock_timestamp(), t."id" FROM ONLY ' || TG_RELID::regclass || ' t';
  PERFORM set_config(counter, (logged + present)::text, true);
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    -- A snapshot from before this trigger may miss rows that came with a partition, and are in no log.
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE (tgrelid, tgname) = (TG_RELID, TG_NAME)) THEN
      RAISE no_data_found;
    END IF;
    INSERT INTO tidemark_capture.gap
    VALUES ('public_items_cb29457b55db', pg_current_xact_id(), 'TRUNCATE_SNAPSHOT', pg_current_snapshot()) ON CONFLICT DO NOTHING;
  END IF;
  RETURN NULL;
EXCEPTION WHEN OTHERS THEN
  INSERT INTO tidemark_capture.gap VALUES ('public_items_cb29457b55db', pg_current_xact_id(), 'TRUNCATE_FAILED') ON CONFLICT DO NOTHING;
  RETURN NULL;
END
$_$;
CREATE FUNCTION tidemark_capture.truncate_public_orders_5a8c85681c47() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET row_security TO 'off'
    AS $_$
DECLARE
  counter CONSTANT text := 'tidemark.truncated_public_orders_5a8c85681c47';
  logged bigint;
  room bigint;
  present bigint;
  retyped boolean;
BEGIN
  logged := coalesce(nullif(current_setting(counter, true), ''), '0');
  SELECT truncate_limit - logged INTO STRICT room FROM tidemark_capture.change_log WHERE name = 'public_orders_5a8c85681c47';
  EXECUTE 'SELECT count(*), bool_or(pg_typeof(coalesce(t."id", NULL)) <> ''integer''::regtype) FROM (SELECT * FROM ONLY ' || TG_RELID::regclass || ' LIMIT $1) t' INTO present, retyped USING room + 1;
  IF retyped THEN
    RAISE datatype_mismatch;
  ELSIF present > room THEN
    INSERT INTO tidemark_capture.gap VALUES ('public_orders_5a8c85681c47', pg_current_xact_id(), 'TRUNCATE_LIMIT') ON CONFLICT DO NOTHING;
    RETURN NULL;
  END IF;
  EXECUTE 'INSERT INTO tidemark_capture.log_public_orders_5a8c85681c47 SELECT pg_current_xact_id(), clock_timestamp(), t."id" FROM ONLY ' || TG_RELID::regclass || ' t';
  PERFORM set_config(counter, (logged + present)::text, true);
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    -- A snapshot from before this trigger may miss rows that came with a partition, and are in no log.
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE (tgrelid, tgname) = (TG_RELID, TG_NAME)) THEN
      RAISE no_data_found;
    END IF;
    INSERT INTO tidemark_capture.gap
    VALUES ('public_orders_5a8c85681c47', pg_current_xact_id(), 'TRUNCATE_SNAPSHOT', pg_current_snapshot()) ON CONFLICT DO NOTHING;
  END IF;
  RETURN NULL;
EXCEPTION WHEN OTHERS THEN
  INSERT INTO tidemark_capture.gap VALUES ('public_orders_5a8c85681c47', pg_current_xact_id(), 'TRUNCATE_FAILED') ON CONFLICT DO NOTHING;
  RETURN NULL;
END
$_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE md.h_order (
    hierarchy text NOT NULL,
    node text NOT NULL,
    objvers character(1) NOT NULL,
    changed character varying(1),
    parent text,
    level integer
);
CREATE TABLE md.p_order (
    id bigint NOT NULL,
    objvers character(1) NOT NULL,
    changed character varying(1),
    note text
);
CREATE VIEW md.order_active AS
 SELECT p.id,
    p.note
   FROM md.p_order p
  WHERE (p.objvers = 'A'::bpchar);
CREATE VIEW md.order_most_recent AS
 SELECT p.id,
    p.note
   FROM md.p_order p
  WHERE ((p.changed)::text <> 'D'::text);
CREATE TABLE md.q_order (
    id bigint NOT NULL,
    objvers character(1) NOT NULL,
    changed character varying(1),
    datefrom date NOT NULL,
    dateto date
);
CREATE TABLE md.t_order (
    id bigint NOT NULL,
    language text NOT NULL,
    short text,
    medium text,
    long text
);
CREATE TABLE md.tidemark_applied (
    table_name text NOT NULL,
    owner text NOT NULL,
    run bigint NOT NULL,
    run_ended_at timestamp with time zone NOT NULL,
    reread boolean NOT NULL,
    applied_at timestamp with time zone,
    runs bigint NOT NULL,
    row_count bigint NOT NULL,
    deletes bigint NOT NULL
);
CREATE TABLE md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf (
    id bigint NOT NULL,
    note text,
    tidemark_offset text
);
COMMENT ON TABLE md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf IS 'Kept by Tidemark';
CREATE TABLE mirror.append (
    id integer
);
COMMENT ON TABLE mirror.append IS 'Kept by Tidemark';
CREATE TABLE mirror.orders (
    id integer NOT NULL,
    note text,
    email text,
    amount numeric(9,2),
    changed timestamp with time zone
);
COMMENT ON TABLE mirror.orders IS 'Kept by Tidemark';
CREATE TABLE mirror.overwrite (
    id integer NOT NULL
);
COMMENT ON TABLE mirror.overwrite IS 'Kept by Tidemark';
CREATE TABLE mirror.tidemark_applied (
    table_name text NOT NULL,
    owner text NOT NULL,
    run bigint NOT NULL,
    run_ended_at timestamp with time zone NOT NULL,
    reread boolean NOT NULL,
    applied_at timestamp with time zone,
    runs bigint NOT NULL,
    row_count bigint NOT NULL,
    deletes bigint NOT NULL
);
CREATE TABLE public.hidden (
    id integer
);
CREATE TABLE public.items (
    id integer NOT NULL
);
CREATE TABLE public.orders (
    id integer NOT NULL,
    note text,
    email text,
    amount numeric(9,2),
    changed timestamp with time zone NOT NULL
);
CREATE TABLE stage.orders (
    id integer NOT NULL,
    note text,
    email text,
    amount numeric(9,2),
    changed timestamp with time zone,
    ibmsnap_operation character(1),
    ibmsnap_logmarker timestamp with time zone,
    load_status integer
);
COMMENT ON TABLE stage.orders IS 'Kept by Tidemark';
CREATE TABLE stage.tidemark_applied (
    table_name text NOT NULL,
    owner text NOT NULL,
    run bigint NOT NULL,
    run_ended_at timestamp with time zone NOT NULL,
    reread boolean NOT NULL,
    applied_at timestamp with time zone,
    runs bigint NOT NULL,
    row_count bigint NOT NULL,
    deletes bigint NOT NULL
);
CREATE TABLE stage.tidemark_cycles (
    number integer NOT NULL,
    status text NOT NULL,
    idempotency_key text,
    started_at timestamp with time zone NOT NULL,
    replicated_at timestamp with time zone,
    ended_at timestamp with time zone,
    runs json DEFAULT '[]'::json NOT NULL,
    error json
);
CREATE TABLE stage.tidemark_parameters (
    source text NOT NULL,
    extraction_count integer NOT NULL,
    time_cut_off timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    time_cut_off_prev timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    time_window interval GENERATED ALWAYS AS ((time_cut_off - time_cut_off_prev)) STORED
);
CREATE TABLE tidemark_capture.change_log (
    name text NOT NULL,
    format integer NOT NULL,
    source_table text NOT NULL,
    source_columns text[] NOT NULL,
    manual boolean NOT NULL,
    definition text NOT NULL,
    truncate_limit bigint NOT NULL,
    origin text,
    pruned pg_snapshot
);
CREATE TABLE tidemark_capture.gap (
    log text NOT NULL,
    xid xid8 NOT NULL,
    reason text NOT NULL,
    since pg_snapshot
);
CREATE TABLE tidemark_capture.hold (
    log text NOT NULL,
    installation text NOT NULL,
    entity text NOT NULL,
    subscriber text NOT NULL,
    subscription text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    load uuid NOT NULL,
    receipt bigint NOT NULL,
    seen pg_snapshot NOT NULL,
    keep_from pg_snapshot NOT NULL,
    log_limit bigint NOT NULL,
    lost text
);
CREATE TABLE tidemark_capture.log_public_items_cb29457b55db (
    xid xid8 NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    k1 integer
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='10000');
ALTER TABLE ONLY tidemark_capture.log_public_items_cb29457b55db REPLICA IDENTITY FULL;
CREATE TABLE tidemark_capture.log_public_orders_5a8c85681c47 (
    xid xid8 NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    k1 integer
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='10000');
ALTER TABLE ONLY tidemark_capture.log_public_orders_5a8c85681c47 REPLICA IDENTITY FULL;
CREATE UNLOGGED TABLE tidemark_capture.uptime (
    token uuid NOT NULL
);
INSERT INTO md.p_order VALUES (1, 'A', '', 'größe "1"');
INSERT INTO md.p_order VALUES (2, 'A', '', 'größe "2"');
INSERT INTO md.p_order VALUES (3, 'A', '', 'größe "3"');
INSERT INTO md.p_order VALUES (4, 'A', '', 'größe "4"');
INSERT INTO md.p_order VALUES (5, 'A', '', 'größe "5"');
INSERT INTO md.tidemark_applied VALUES ('tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf', '535c91c253c9 compare/master {"kind":"ATTRIBUTES","characteristic":"order"}', 1, '2026-12-29 20:40:53.917233+00', false, '2026-12-29 20:40:54.21635+00', 1, 5, 0);
INSERT INTO md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf VALUES (1, 'größe "1"', '1:1:1');
INSERT INTO md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf VALUES (2, 'größe "2"', '1:1:2');
INSERT INTO md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf VALUES (3, 'größe "3"', '1:2:1');
INSERT INTO md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf VALUES (4, 'größe "4"', '1:2:2');
INSERT INTO md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf VALUES (5, 'größe "5"', '1:3:1');
INSERT INTO mirror.append VALUES (1);
INSERT INTO mirror.append VALUES (2);
INSERT INTO mirror.append VALUES (3);
INSERT INTO mirror.orders VALUES (1, 'größe "1"', 'e3bf0d7184ad90feb005fa09ac29ff2f604dab9894e772db792d4d611859390d', 1.25, '2020-01-01 00:00:00+00');
INSERT INTO mirror.orders VALUES (2, 'größe "2"', 'f8c8c88dd439fdf9090182dd163ac7349d0e1d9809747592034a0fe2bd5605a5', 2.50, '2020-01-01 00:00:00+00');
INSERT INTO mirror.orders VALUES (3, 'größe "3"', '0ba707219a8a45e24c2396ce427e885e97feaa9929ce4aa5fcf309a10377fef3', 3.75, '2020-01-01 00:00:00+00');
INSERT INTO mirror.orders VALUES (4, 'größe "4"', '4fb30dfb6d606fbefe7041edf40d9e55a328522e10d8917681b27013ec057c54', 5.00, '2020-01-01 00:00:00+00');
INSERT INTO mirror.orders VALUES (5, 'größe "5"', '747e6218f2391d85b5405a184a1685ef3dd88bc67e4eb6f492b0faf6f07d9e6d', 6.25, '2020-01-01 00:00:00+00');
INSERT INTO mirror.overwrite VALUES (1);
INSERT INTO mirror.overwrite VALUES (2);
INSERT INTO mirror.overwrite VALUES (3);
INSERT INTO mirror.tidemark_applied VALUES ('orders', '535c91c253c9 compare/mirror OVERWRITE', 1, '2026-12-29 20:40:50.664897+00', false, '2026-12-29 20:40:51.129819+00', 1, 5, 0);
INSERT INTO mirror.tidemark_applied VALUES ('overwrite', '535c91c253c9 stopped/overwrite OVERWRITE', 1, '2026-12-29 20:40:55.354731+00', false, '2026-12-29 20:40:55.578609+00', 1, 3, 0);
INSERT INTO mirror.tidemark_applied VALUES ('append', '535c91c253c9 stopped/append APPEND', 1, '2026-12-29 20:40:56.370102+00', false, '2026-12-29 20:40:56.554043+00', 1, 3, 0);
INSERT INTO public.hidden VALUES (1);
INSERT INTO public.hidden VALUES (2);
INSERT INTO public.hidden VALUES (3);
INSERT INTO public.items VALUES (2);
INSERT INTO public.items VALUES (3);
INSERT INTO public.orders VALUES (1, 'größe "1"', '1@example.com', 1.25, '2020-01-01 00:00:00+00');
INSERT INTO public.orders VALUES (2, 'größe "2"', '2@example.com', 2.50, '2020-01-01 00:00:00+00');
INSERT INTO public.orders VALUES (3, 'größe "3"', '3@example.com', 3.75, '2020-01-01 00:00:00+00');
INSERT INTO public.orders VALUES (4, 'größe "4"', '4@example.com', 5.00, '2020-01-01 00:00:00+00');
INSERT INTO public.orders VALUES (5, 'größe "5"', '5@example.com', 6.25, '2020-01-01 00:00:00+00');
INSERT INTO stage.orders VALUES (1, 'größe "1"', 'e3bf0d7184ad90feb005fa09ac29ff2f604dab9894e772db792d4d611859390d', 1.25, '2020-01-01 00:00:00+00', 'I', '2026-12-29 20:40:52.626049+00', -1);
INSERT INTO stage.orders VALUES (2, 'größe "2"', 'f8c8c88dd439fdf9090182dd163ac7349d0e1d9809747592034a0fe2bd5605a5', 2.50, '2020-01-01 00:00:00+00', 'I', '2026-12-29 20:40:52.626049+00', -1);
INSERT INTO stage.orders VALUES (3, 'größe "3"', '0ba707219a8a45e24c2396ce427e885e97feaa9929ce4aa5fcf309a10377fef3', 3.75, '2020-01-01 00:00:00+00', 'I', '2026-12-29 20:40:52.626049+00', -1);
INSERT INTO stage.orders VALUES (4, 'größe "4"', '4fb30dfb6d606fbefe7041edf40d9e55a328522e10d8917681b27013ec057c54', 5.00, '2020-01-01 00:00:00+00', 'I', '2026-12-29 20:40:52.626049+00', -1);
INSERT INTO stage.orders VALUES (5, 'größe "5"', '747e6218f2391d85b5405a184a1685ef3dd88bc67e4eb6f492b0faf6f07d9e6d', 6.25, '2020-01-01 00:00:00+00', 'I', '2026-12-29 20:40:52.626049+00', -1);
INSERT INTO stage.tidemark_applied VALUES ('orders', '535c91c253c9 compare/stage STAGING', 1, '2026-12-29 20:40:52.36629+00', false, '2026-12-29 20:40:52.637093+00', 1, 5, 0);
INSERT INTO stage.tidemark_parameters VALUES ('shop', 0, '1970-01-01 00:00:00+00', '1970-01-01 00:00:00+00', DEFAULT);
INSERT INTO tidemark_capture.change_log VALUES ('public_orders_5a8c85681c47', 1, 'public.orders', '{id}', false, '5992e3d942cf279502c479ec5ae98669', 1000000, '7724828479063887117/16385/16629', '786:786:');
INSERT INTO tidemark_capture.change_log VALUES ('public_items_cb29457b55db', 1, 'public.items', '{id}', false, '7716b539f31cdf21ccf65725fea458a4', 1000000, '7724828479063887117/16385/16780', '917:917:');
INSERT INTO tidemark_capture.hold VALUES ('public_orders_5a8c85681c47', '535c91c253c9', 'trigger', 'reader', 'tidemark_535c91c253c9:trigger:reader', '2026-12-29 20:40:47.188118+00', '2dfeaadd-f749-4af7-8523-efa571969549', 2, '787:787:', '786:786:', 10000000, NULL);
INSERT INTO tidemark_capture.hold VALUES ('public_items_cb29457b55db', '535c91c253c9', 'stopped', 'overwrite', 'tidemark_535c91c253c9:stopped:overwrite', '2026-12-29 20:40:55.233079+00', '2e52cf81-2a42-443c-b1c2-591aabfba035', 2, '918:918:', '917:917:', 10000000, NULL);
INSERT INTO tidemark_capture.hold VALUES ('public_items_cb29457b55db', '535c91c253c9', 'stopped', 'append', 'tidemark_535c91c253c9:stopped:append', '2026-12-29 20:40:56.221492+00', 'fe1e408d-2cf4-4a75-86d7-f9bff16a6a21', 2, '939:939:', '938:938:', 10000000, NULL);
INSERT INTO tidemark_capture.hold VALUES ('public_items_cb29457b55db', '535c91c253c9', 'stopped', 'reader', 'tidemark_535c91c253c9:stopped:reader', '2026-12-29 20:40:57.082056+00', 'c10a346b-a771-41ec-86f5-afbf6873ee8d', 2, '956:956:', '955:955:', 10000000, NULL);
INSERT INTO tidemark_capture.hold VALUES ('public_items_cb29457b55db', '535c91c253c9', 'stopped', 'bare', 'tidemark_535c91c253c9:stopped:bare', '2026-12-29 20:40:57.467274+00', '0cc5b1a3-a151-41c6-9077-baa8692a2aa0', 2, '965:965:', '964:964:', 10000000, NULL);
INSERT INTO tidemark_capture.log_public_items_cb29457b55db VALUES ('0', '2026-12-29 20:40:55.233079+00', NULL);
INSERT INTO tidemark_capture.log_public_orders_5a8c85681c47 VALUES ('0', '2026-12-29 20:40:47.188118+00', NULL);
INSERT INTO tidemark_capture.uptime VALUES ('1604a1fd-98e0-4b8a-91a2-b0372f3820e9');
ALTER TABLE ONLY md.h_order
    ADD CONSTRAINT h_order_pkey PRIMARY KEY (hierarchy, node, objvers);
ALTER TABLE ONLY md.p_order
    ADD CONSTRAINT p_order_pkey PRIMARY KEY (id, objvers);
ALTER TABLE ONLY md.q_order
    ADD CONSTRAINT q_order_pkey PRIMARY KEY (id, datefrom, objvers);
ALTER TABLE ONLY md.t_order
    ADD CONSTRAINT t_order_pkey PRIMARY KEY (id, language);
ALTER TABLE ONLY md.tidemark_applied
    ADD CONSTRAINT tidemark_applied_pkey PRIMARY KEY (table_name);
ALTER TABLE ONLY md.tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf
    ADD CONSTRAINT tidemark_rows_9c844bb15e1b2186_a7513ce7ab242bcf_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mirror.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mirror.overwrite
    ADD CONSTRAINT overwrite_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mirror.tidemark_applied
    ADD CONSTRAINT tidemark_applied_pkey PRIMARY KEY (table_name);
ALTER TABLE ONLY public.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY stage.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY stage.tidemark_applied
    ADD CONSTRAINT tidemark_applied_pkey PRIMARY KEY (table_name);
ALTER TABLE ONLY stage.tidemark_cycles
    ADD CONSTRAINT tidemark_cycles_idempotency_key_key UNIQUE (idempotency_key);
ALTER TABLE ONLY stage.tidemark_cycles
    ADD CONSTRAINT tidemark_cycles_pkey PRIMARY KEY (number);
ALTER TABLE ONLY stage.tidemark_parameters
    ADD CONSTRAINT tidemark_parameters_pkey PRIMARY KEY (source);
ALTER TABLE ONLY tidemark_capture.change_log
    ADD CONSTRAINT change_log_pkey PRIMARY KEY (name);
ALTER TABLE ONLY tidemark_capture.gap
    ADD CONSTRAINT gap_pkey PRIMARY KEY (log, xid, reason);
ALTER TABLE ONLY tidemark_capture.hold
    ADD CONSTRAINT hold_pkey PRIMARY KEY (log, installation, entity, subscriber);
ALTER TABLE ONLY tidemark_capture.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (token);
CREATE INDEX tidemark_index_97537f628d8302f8 ON md.q_order USING btree (changed) WHERE ((changed)::text <> ''::text);
CREATE INDEX tidemark_index_b1d8b89a30e186c5 ON md.h_order USING btree (changed) WHERE ((changed)::text <> ''::text);
CREATE INDEX tidemark_index_bd1ca9856cd13da7 ON md.p_order USING btree (changed) WHERE ((changed)::text <> ''::text);
CREATE INDEX log_public_items_cb29457b55db_xid_idx ON tidemark_capture.log_public_items_cb29457b55db USING btree (xid);
CREATE INDEX log_public_orders_5a8c85681c47_xid_idx ON tidemark_capture.log_public_orders_5a8c85681c47 USING btree (xid);
CREATE TRIGGER tidemark_row_public_items_cb29457b55db AFTER INSERT OR DELETE OR UPDATE ON public.items FOR EACH ROW WHEN ((('tidemark_capture.log_public_items_cb29457b55db'::regclass)::oid <> ('tidemark_capture.gap'::regclass)::oid)) EXECUTE FUNCTION tidemark_capture.row_public_items_cb29457b55db();
ALTER TABLE public.items DISABLE TRIGGER tidemark_row_public_items_cb29457b55db;
CREATE TRIGGER tidemark_row_public_orders_5a8c85681c47 AFTER INSERT OR DELETE OR UPDATE ON public.orders FOR EACH ROW WHEN ((('tidemark_capture.log_public_orders_5a8c85681c47'::regclass)::oid <> ('tidemark_capture.gap'::regclass)::oid)) EXECUTE FUNCTION tidemark_capture.row_public_orders_5a8c85681c47();
ALTER TABLE public.orders ENABLE ALWAYS TRIGGER tidemark_row_public_orders_5a8c85681c47;
CREATE TRIGGER tidemark_truncate_public_items_cb29457b55db BEFORE TRUNCATE ON public.items FOR EACH STATEMENT WHEN ((('tidemark_capture.log_public_items_cb29457b55db'::regclass)::oid <> ('tidemark_capture.gap'::regclass)::oid)) EXECUTE FUNCTION tidemark_capture.truncate_public_items_cb29457b55db();
ALTER TABLE public.items DISABLE TRIGGER tidemark_truncate_public_items_cb29457b55db;
CREATE TRIGGER tidemark_truncate_public_orders_5a8c85681c47 BEFORE TRUNCATE ON public.orders FOR EACH STATEMENT WHEN ((('tidemark_capture.log_public_orders_5a8c85681c47'::regclass)::oid <> ('tidemark_capture.gap'::regclass)::oid)) EXECUTE FUNCTION tidemark_capture.truncate_public_orders_5a8c85681c47();
ALTER TABLE public.orders ENABLE ALWAYS TRIGGER tidemark_truncate_public_orders_5a8c85681c47;
