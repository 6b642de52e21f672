"""A home with every awkward kind of name."""


def answers_of_a_home():
    """By command. A test may change them between imports."""

    def entry(aliases, original_name=None, device_id=None, next_name_part=None):
        return {"name": None, **locals()}

    entities = {
        "light.desk": ("Lamp 2", entry([None, "Nora's (old) lamp"], "Lamp 2")),
        "light.kitchen": ("Kitchen Light", entry([None], "Light", "kitchen", "device")),
        "light.strip": ("Hub Strip", entry([None], "Strip", "hub", "area")),
        "light.socket": ("Socket", entry([None], None, "socket", "device")),
        "light.renamed": ("TZ3000 E27", entry(["Porch"], "TZ3000 E27")),
        "light.door": ("Front Door", entry([None], "Front Door")),
        "lock.door": ("Front Door", entry([None, "Way, in (1)"], "Front Door")),
        "light.ceiling": ("Ceiling", entry([None, "Big Light"], "Ceiling")),
        "light.ceiling_2": ("Ceiling", entry([None], "Ceiling")),
        "cover.blind": ("Tom & Ada Blind", None),
        "cover.gate": ("Drive", None),
        "cover.door": ("Cellar", None),
        "cover.shutter": ("Shutter", None),
        "light.cellar": ("Cellar", None),
        "climate.heating": ("Heating", None),
        "scene.movie": ("Movie Night", None),
        "switch.hidden": ("Boiler", None),
    }
    classes = {f"cover.{each}": each for each in ("gate", "door", "shutter")}
    return {
        "get_config": {"language": "en-GB"},
        "homeassistant/expose_entity/list": {
            "exposed_entities": {entity: {"conversation": "hidden" not in entity} for entity in entities}
        },
        "get_states": [
            {"entity_id": entity, "attributes": {"friendly_name": name, "device_class": classes.get(entity)}}
            for entity, (name, _) in entities.items()
        ],
        "config/entity_registry/get_entries": {entity: found for entity, (_, found) in entities.items()},
        "config/device_registry/list": [
            {"id": "kitchen", "name": "Bulb", "name_by_user": "Kitchen"},
            {"id": "hub", "name": "Hub"},
            {"id": "socket", "name": "Socket", "next_name_part": "parent_device", "parent_device_id": "hub"},
        ],
        "config/area_registry/list": [
            {"name": "Kitchen", "aliases": []},
            {"name": "Living Room", "aliases": ["lounge"]},
        ],
        "config/floor_registry/list": [{"name": "Upstairs", "aliases": []}],
    }
