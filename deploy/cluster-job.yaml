# `jperftest cluster` with one pod on each of eight nodes. Change the image, the RDMA resource, and the three counts.
#
#     kubectl apply -f cluster-job.yaml
#     kubectl logs -f -l job-name=fabric,batch.kubernetes.io/job-completion-index=0
#
# Rank 0 prints the verdict, and writes cluster.json and report.html to /var/lib/jperftest/JOB-UID on its node.
apiVersion: v1
kind: Service
metadata:
  name: fabric
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    job-name: fabric
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fabric
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  # A suspect is exit code 4, and no reason to start again. One pod's failure must not end the others.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 3600
  template:
    spec:
      subdomain: fabric
      restartPolicy: Never
      # RoCE takes its GIDs from the adapter's network interface, which a pod's own namespace lacks.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  job-name: fabric
      containers:
        - name: rank
          image: jperftest
          imagePullPolicy: IfNotPresent
          args:
            - cluster
            - --rank=$(INDEX)
            - --ranks=8
            - --coordinator=fabric-0.fabric
            - --name=$(NODE)
            - --job=$(JOB)
            # A node may have to pull the image first.
            - --join-timeout=600
            - --out=/results/$(JOB)
          env:
            - name: NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: INDEX
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
            - name: JOB
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
          securityContext:
            capabilities:
              add: [IPC_LOCK]
          resources:
            limits:
              rdma/hca: 1 # As your device plugin names it. For GPU memory, add nvidia.com/gpu and --use_cuda=auto.
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          hostPath: {path: /var/lib/jperftest, type: DirectoryOrCreate}
