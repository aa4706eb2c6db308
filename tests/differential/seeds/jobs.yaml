apiVersion: batch/v1
kind: Job
metadata: {name: manual}
spec:
  selector: {matchLabels: {app: web}}
  manualSelector: true
  parallelism: 2
  completions: 4
  activeDeadlineSeconds: 60
  backoffLimit: 2
  ttlSecondsAfterFinished: 0
  suspend: true
  managedBy: example.com/queue
  podReplacementPolicy: TerminatingOrFailed
  template:
    metadata: {labels: {app: web}}
    spec: {restartPolicy: OnFailure, containers: [{name: app, image: nginx}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completionMode: Indexed
  completions: 6
  backoffLimitPerIndex: 1
  maxFailedIndexes: 3
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}, {succeededCount: 5}]}
  podFailurePolicy:
    rules:
      - {action: FailIndex, onExitCodes: {containerName: app, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    metadata: {labels: {app: web}}
    spec: {restartPolicy: Never, containers: [{name: app, image: nginx}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "*/15 1-3 * jan,JUL mon-fri"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 30
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  suspend: false
  jobTemplate:
    metadata: {labels: {app: web}}
    spec:
      completionMode: Indexed
      completions: 2
      podFailurePolicy: {rules: [{action: Count, onPodConditions: [{type: Ready, status: "False"}]}]}
      template:
        metadata: {labels: {app: web}}
        spec: {restartPolicy: Never, containers: [{name: app, image: nginx}]}
