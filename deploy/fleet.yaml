# Servers that Agones keeps ready, one match a process. Put your own image in place of retick-cubes.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: cubes
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 7636
          protocol: UDP
        # For browsers, set `serve_game` in the project, and add these two. The server finds the mapped port of
        # the second by its name. Without them, add `--transport udp` to the args.
        # - { name: websocket, portPolicy: Dynamic, containerPort: 7636, protocol: TCP }
        # - { name: webtransport, portPolicy: Dynamic, containerPort: 7637, protocol: UDP }
      # The server sends health every second, from its frame loop.
      health:
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9090"
        spec:
          # Longer than --drain, and the 3 s that telling the sidecar may take.
          terminationGracePeriodSeconds: 130
          containers:
            - name: retick
              image: retick-cubes
              # Raise --workers together with the CPU request.
              args: ["--metrics", "9090", "--metrics-addr", "0.0.0.0", "--drain", "120", "--stop-when-empty", "60",
                     "--workers", "1"]
              ports:
                - name: metrics
                  containerPort: 9090
              # A starting point: size these from process_cpu_seconds_total under your own game.
              resources:
                requests:
                  cpu: 500m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: ["ALL"]
