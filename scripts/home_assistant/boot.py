"""Start Home Assistant with its demo devices and Assist, on loopback. Runs in Home Assistant's own Python.

    python boot.py FOLDER PORT LANGUAGE

It prints an administrator's token when it is ready, and stops when its input closes. `hass` itself is not
used, since it loads discovery and analytics, and listens on every address if anything fails.
"""

import asyncio
import logging
import sys
from datetime import timedelta
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, core_config, loader, setup
from homeassistant.components import demo
from homeassistant.const import Platform

COMPONENTS: tuple[str, ...] = (
    "homeassistant",
    "http",
    "websocket_api",
    "config",
    "assist_pipeline",
    "wyoming",
    "demo",
)
COMPONENTS += ("automation", "shopping_list")


async def run(folder: str, port: int, language: str) -> None:
    config = {"http": {"server_host": ["127.0.0.1"], "server_port": port}}
    # Automations that are made through the API go to this file, as in a new installation.
    Path(folder, "configuration.yaml").write_text("automation: !include automations.yaml\n")
    Path(folder, "automations.yaml").write_text("[]\n")
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {"language": language})
    # The other demo devices need libraries for cameras and the like.
    demo.COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM[:] = map(Platform, ("light", "cover", "climate", "lock"))
    for component in COMPONENTS:
        if not await setup.async_setup_component(hass, component, config):
            sys.exit(f"Home Assistant could not set up {component}")
    await hass.async_start()
    await hass.async_block_till_done()
    user = await hass.auth.async_create_user("Tester", group_ids=[auth.const.GROUP_ID_ADMIN])
    grant = await hass.auth.async_create_refresh_token(
        user,
        client_name="slu",
        token_type=auth.models.TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN,
        access_token_expiration=timedelta(hours=2),
    )
    print(hass.auth.async_create_access_token(grant), flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await hass.async_stop()


if __name__ == "__main__":
    logging.basicConfig(level=logging.ERROR)
    asyncio.run(run(sys.argv[1], int(sys.argv[2]), sys.argv[3]))
