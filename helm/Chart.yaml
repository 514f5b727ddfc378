apiVersion: v2
name: tidemark
description: What changed in your databases since you last asked, deletes included
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [change-data-capture, delta-extraction, postgresql, mysql, sap]
