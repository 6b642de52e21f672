name: slu
version: 0.1.0
slug: slu
description: Offline speech to text for your home's commands, which you can teach in your own words
arch: [aarch64, amd64]
init: true
# To read names and sentence triggers, and to learn Home Assistant's own address.
homeassistant_api: true
hassio_api: true
discovery: [wyoming]
ingress: true
ingress_port: 8099
ingress_stream: true
panel_icon: mdi:microphone-message
panel_title: Voice commands
# To read custom sentences.
map:
  - {type: homeassistant_config, read_only: true, path: /homeassistant}
backup_exclude: ["*/cache/*"]
options: {}
schema:
  min_confidence: float(0,1)?
  wyoming_fallback: str?
