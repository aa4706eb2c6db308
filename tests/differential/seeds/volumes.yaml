apiVersion: v1
kind: Pod
metadata: {name: files, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  volumes:
    - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: a, path: a/b, mode: 256}]}}
    - {name: login, secret: {secretName: login, defaultMode: 256, optional: true, items: [{key: a, path: a}]}}
    - {name: cache, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
    - {name: code, gitRepo: {repository: repo, directory: src}}
    - {name: bare}
    - name: facts
      downwardAPI:
        defaultMode: 420
        items:
          - {path: labels, mode: 256, fieldRef: {apiVersion: v1, fieldPath: metadata.labels}}
          - {path: cpu, resourceFieldRef: {containerName: app, resource: limits.cpu, divisor: 1m}}
---
apiVersion: v1
kind: Pod
metadata: {name: projected, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  volumes:
    - name: all
      projected:
        defaultMode: 420
        sources:
          - secret: {name: login, items: [{key: a, path: a}]}
          - configMap: {name: settings, items: [{key: b, path: b, mode: 256}]}
          - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: token}
template:
  spec:
    containers: [{name: app, image: app}]
    volumes:
      - name: token
        projected:
          sources: [{serviceAccountToken: {path: token, audience: vault, expirationSeconds: 3600}}]
---
apiVersion: v1
kind: Pod
metadata: {name: claims, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: data, readOnly: true}}
    - name: scratch
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {app: web}, annotations: {note: a}}
          spec:
            accessModes: [ReadWriteOnce]
            resources: {requests: {storage: 1Gi}}
            dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
---
apiVersion: v1
kind: Pod
metadata: {name: disks, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  volumes:
    - name: hostpath
      hostPath: {path: /data, type: Directory}
    - name: nfs
      nfs: {server: nfs.example.com, path: /export, readOnly: true}
    - name: awselasticblockstore
      awsElasticBlockStore: {volumeID: vol-1, partition: 1}
    - name: gcepersistentdisk
      gcePersistentDisk: {pdName: disk, partition: 1}
    - name: azuredisk
      azureDisk: {diskName: d, diskURI: /subscriptions/s/d, kind: Managed, cachingMode: None}
    - name: fc
      fc: {targetWWNs: [500a0982], lun: 2}
    - name: flocker
      flocker: {datasetName: data}
    - name: photonpersistentdisk
      photonPersistentDisk: {pdID: p}
    - name: portworxvolume
      portworxVolume: {volumeID: p}
    - name: quobyte
      quobyte: {registry: "a:7861,b:7861", volume: v, tenant: t}
    - name: vspherevolume
      vsphereVolume: {volumePath: disk.vmdk}
---
apiVersion: v1
kind: Pod
metadata: {name: drivers, labels: {app: web, track: stable}}
spec:
  containers: [{name: app, image: app}]
  volumes:
    - name: azurefile
      azureFile: {secretName: s, shareName: share}
    - name: cephfs
      cephfs: {monitors: ["m:6789"], path: /, secretRef: {name: login}}
    - name: cinder
      cinder: {volumeID: v, secretRef: {name: login}}
    - name: flexvolume
      flexVolume: {driver: example.com/lvm, options: {size: big}, secretRef: {name: login}}
    - name: glusterfs
      glusterfs: {endpoints: e, path: p}
    - name: iscsi
      iscsi:
        targetPortal: "portal:3260"
        iqn: "iqn.2001-04.com.example:disk"
        initiatorName: eui.0123456789ABCDEF
        lun: 1
        chapAuthSession: true
        secretRef: {name: login}
    - name: rbd
      rbd: {monitors: ["m:6789"], image: i, secretRef: {name: login}}
    - name: scaleio
      scaleIO: {gateway: g, system: s, volumeName: v, secretRef: {name: login}}
    - name: storageos
      storageos: {volumeName: v, volumeNamespace: ns, secretRef: {name: login}}
    - name: csi
      csi:
        driver: csi.example.com
        volumeAttributes: {a: b}
        nodePublishSecretRef: {name: login}
