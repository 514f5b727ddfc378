{{- $limits := .Values.metrics.alerts -}}
{{- if $limits.enabled -}}
{{- $ours := printf "namespace=%q, service=%q" .Release.Namespace (include "tidemark.fullname" .) -}}
{{- /* Every replica reports the same gauges. */ -}}
{{- $service := "max by (namespace, service)" -}}
{{- $subscription := "max by (namespace, service, entity, subscriber)" -}}
{{- $which := "{{ $labels.entity }}/{{ $labels.subscriber }}" -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "tidemark.metadata" . | nindent 2 }}
    {{- with $limits.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: tidemark
      rules:
        - alert: TidemarkDown
          expr: absent_over_time(tidemark_state_up{ {{- $ours }}}[5m])
          labels: {severity: critical}
          annotations:
            summary: No replica of Tidemark answers Prometheus.
            description: Look at the pods and their logs, and at the key that Prometheus scrapes with.
        - alert: TidemarkStateDatabaseDown
          expr: {{ $service }} (tidemark_state_up{ {{- $ours }}}) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Tidemark cannot reach its state database.
            description: Callers get 503. Runs go on from their checkpoints when it is back.
        - alert: TidemarkNeedsReinit
          expr: {{ $subscription }} (tidemark_subscription_status{ {{- $ours }}, status="NEEDS_REINIT"}) == 1
          labels: {severity: critical}
          annotations:
            summary: '{{ $which }} delivers nothing until it is loaded anew.'
            description: Its statusReason says what happened and why it did not heal. The monitor's Reinit says what a reinit would do.
        - alert: TidemarkHealingOften
          expr: {{ $subscription }} (tidemark_subscription_recent_gaps{ {{- $ours }}}) >= 3
          labels: {severity: warning}
          annotations:
            summary: '{{ $which }} has had three gaps in a day, and the next one stops it.'
            description: The monitor shows each heal's reason. Remove the cause that keeps coming back.
        - alert: TidemarkRunFailed
          expr: {{ $subscription }} (tidemark_subscription_last_run_failed{ {{- $ours }}}) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: 'A run of {{ $which }} has failed, and none has succeeded since.'
            description: The monitor shows the error and its remedy. The next run tries again.
        - alert: TidemarkTargetFailed
          expr: {{ $subscription }} (tidemark_target_failed{ {{- $ours }}}) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: 'The target of {{ $which }} does not take its runs.'
            description: The target's error names the cause. Once that is gone, it catches up by itself.
        - alert: TidemarkReplicationUnhealthy
          expr: max by (namespace, service, replication) (tidemark_replication_status{ {{- $ours }}, status=~"FAILED|DEGRADED"}) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: 'The replication {{ "{{ $labels.replication }}" }} is failing, or cannot read some of its tables.'
            description: Its error, or that of the table, names the cause. Each run tries again.
        - alert: TidemarkReplicationStale
          expr: >-
            max by (namespace, service, replication) (tidemark_replication_lag_seconds{ {{- $ours }}}) > {{ int64 $limits.maxSuccessAgeSeconds }}
            unless max by (namespace, service, replication) (tidemark_replication_status{ {{- $ours }}, status="PAUSED"}) == 1
          labels: {severity: warning}
          annotations:
            summary: 'The replication {{ "{{ $labels.replication }}" }} has not completed a run for too long.'
            description: Look at its schedule, or at the job that starts its runs.
        - alert: TidemarkSubscriptionStale
          expr: >-
            {{ $subscription }} (tidemark_subscription_last_success_age_seconds{ {{- $ours }}}) > {{ int64 $limits.maxSuccessAgeSeconds }}
            and {{ $subscription }} (tidemark_subscription_status{ {{- $ours }}, status="ACTIVE"}) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: '{{ $which }} has had no complete run for {{ "{{ $value | humanizeDuration }}" }}.'
            description: Look at its reader or schedule. Drop a subscription that nobody reads any more.
        - alert: TidemarkRunUnconfirmed
          expr: {{ $subscription }} (tidemark_subscription_unconfirmed_age_seconds{ {{- $ours }}}) > {{ int64 $limits.maxUnconfirmedAgeSeconds }}
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: 'A run of {{ $which }} has been unconfirmed for {{ "{{ $value | humanizeDuration }}" }}.'
            description: Its reader or target is failing. Unconfirmed runs are never deleted, and fill the spill.
        - alert: TidemarkPointerHeld
          expr: {{ $subscription }} (tidemark_subscription_guard_held{ {{- $ours }}}) == 1
          for: 2h
          labels: {severity: warning}
          annotations:
            summary: 'An open transaction holds the pointer of {{ $which }}.'
            description: The last run's heldBy names the transaction in the source.
        - alert: TidemarkSpillFilling
          expr: >-
            {{ $service }} (tidemark_spill_bytes{ {{- $ours }}})
            / {{ $service }} (tidemark_spill_quota_bytes{ {{- $ours }}}) > {{ $limits.maxSpillRatio }}
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: 'The spill is at {{ "{{ $value | humanizePercentage }}" }} of its quota.'
            description: At the quota runs fail. Confirm runs, shorten retentions, or raise tidemark.spill.quota.
        - alert: TidemarkSourceLogGrowing
          expr: {{ $subscription }} (tidemark_source_log_bytes{ {{- $ours }}}) > {{ int64 $limits.maxSourceLogBytes }}
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: 'The change log that {{ $which }} reads takes {{ "{{ $value | humanize1024 }}" }}B in its source.'
            description: A subscriber of that table is not reading. At the log's limit it will have to load all rows again.
        - alert: TidemarkWebhookFailing
          expr: {{ $service }} (tidemark_notification_age_seconds{ {{- $ours }}}) > 1800
          labels: {severity: warning}
          annotations:
            summary: 'An event has waited {{ "{{ $value | humanizeDuration }}" }} for the webhook.'
            description: The log says what the receiver answers. Events are kept for three days.
{{- end }}
