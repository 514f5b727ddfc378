apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tidemark.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "tidemark.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "tidemark.labels" . | nindent 8 }}
        app.kubernetes.io/component: server
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        # Settings are read at the start, so a change must replace the pods.
        checksum/settings: {{ include "tidemark.settings" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "tidemark.serviceAccount" . | quote }}
      automountServiceAccountToken: false
      # Kubernetes would set TIDEMARK_* variables for Services of such names, and they would be read as settings.
      enableServiceLinks: false
      # Requests drain first, then runs hand over, and each may take its time.
      terminationGracePeriodSeconds: {{ add .Values.shutdown.delaySeconds (mul 2 .Values.shutdown.drainSeconds) 15 }}
      {{- with .Values.podSecurityContext }}
      securityContext:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "tidemark.selector" . | nindent 14 }}
      {{- end }}
      {{- if .Values.drivers.fetch }}
      initContainers:
        - name: drivers
          image: {{ .Values.drivers.fetchImage | quote }}
          command:
            - sh
            - -ec
            - |
              while [ $# -gt 0 ]; do
                curl --fail --silent --show-error --location --retry 3 --output "/drivers/$2.jar" "$1"
                echo "$2  /drivers/$2.jar" | sha256sum -c
                shift 2
              done
            - fetch
            {{- range .Values.drivers.fetch }}
            - {{ .url | quote }}
            - {{ lower .sha256 | quote }}
            {{- end }}
          {{- range $field, $value := pick .Values "resources" "securityContext" }}
          {{- if $value }}
          {{- dict $field $value | toYaml | nindent 10 }}
          {{- end }}
          {{- end }}
          volumeMounts:
            - name: drivers
              mountPath: /drivers
      {{- end }}
      containers:
        - name: tidemark
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ default $.Chart.AppVersion .tag }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          env:
            - name: SPRING_CONFIG_ADDITIONAL_LOCATION
              value: file:/etc/tidemark/config/application.yaml,configtree:/etc/tidemark/secrets/
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: {{ int .Values.containerPort }}
          {{- range $probe, $group := dict "startupProbe" "liveness" "livenessProbe" "liveness" "readinessProbe" "readiness" }}
          {{ $probe }}:
            httpGet:
              path: /actuator/health/{{ $group }}
              port: http
            {{- with index $.Values $probe }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          lifecycle:
            preStop:
              exec:
                command: [sleep, {{ int .Values.shutdown.delaySeconds | quote }}]
          terminationMessagePolicy: FallbackToLogsOnError
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- with .Values.securityContext }}
          securityContext:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - name: config
              mountPath: /etc/tidemark/config
              readOnly: true
            - name: secrets
              mountPath: /etc/tidemark/secrets
              readOnly: true
            - name: tmp
              mountPath: /tmp
            {{- if or .Values.drivers.volume .Values.drivers.fetch }}
            - name: drivers
              mountPath: /etc/tidemark/drivers
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "tidemark.fullname" . }}
        - name: secrets
          projected:
            sources:
              {{- include "tidemark.secretFiles" . | trim | nindent 14 }}
        - name: tmp
          emptyDir:
            sizeLimit: {{ .Values.tmpSizeLimit }}
        {{- if or .Values.drivers.volume .Values.drivers.fetch }}
        - name: drivers
          {{- default (dict "emptyDir" dict) .Values.drivers.volume | toYaml | nindent 10 }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
