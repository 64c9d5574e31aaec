apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: {{ .Values.schedule | quote }}
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: {{ .Values.image | quote }}
