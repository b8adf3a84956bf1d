"""The meaning of each packet and message, as the objects of a JSON Lines trace."""

from typing import Any, Sequence

Json = dict[str, Any]

HEADERS = {
    "metadata": (0, 0),
    "acknowledgement": (0, 1),
    "counter_directory": (0, 2),
    "directory_request": (0, 3),
    "periodic_selection": (0, 4),
    "job_selection": (0, 5),
    "activate_timeline": (0, 6),
    "deactivate_timeline": (0, 7),
    "periodic_capture": (3, 0),
    "before": (3, 8),
    "after": (3, 9),
    "timeline_directory": (1, 0),
    "timeline_messages": (1, 1),
}


def command(name: str, **fields: Any) -> Json:
    return {"type": name, **fields}


def table(headers: Sequence[tuple[int, int]], version: str = "1.0.0") -> list[Json]:
    return [{"family": family, "id": number, "version": version} for family, number in headers]


def metadata(**fields: Any) -> Json:
    return {
        "type": "metadata",
        "version": "1.0.0",
        "max_data_length": 8192,
        "pid": 4660,
        "info": "Golden",
        "hardware_version": "npu r2p1",
        "software_version": "driver 3.7",
        "process_name": "classifier",
        "versions": table(list(HEADERS.values())),
        **fields,
    }


def counter(uid: int, name: str, **fields: Any) -> Json:
    """A trailing _ in a field's name is dropped, as in class_."""
    return {
        "first_uid": uid,
        "last_uid": uid,
        "device": 0,
        "set": 0,
        "class": "delta",
        "interpolation": "linear",
        "multiplier": 1.0,
        "name": name,
        "description": f"About {name}",
        "units": "",
        **{key.rstrip("_"): value for key, value in fields.items()},
    }


def directory(categories: dict[str, list[Json]], devices: Sequence[tuple[int, int, str]] = (),
              sets: Sequence[tuple[int, int, str]] = ()) -> Json:
    return {
        "type": "counter_directory",
        "devices": [{"uid": uid, "cores": cores, "name": name} for uid, cores, name in devices],
        "sets": [{"uid": uid, "count": count, "name": name} for uid, count, name in sets],
        "categories": [{"name": name, "counters": each} for name, each in categories.items()],
    }


def selection(period_us: int, uids: Sequence[int]) -> Json:
    return {"type": "periodic_selection", "period_us": period_us, "uids": list(uids)}


def job_selection(object_id: int, uids: Sequence[int]) -> Json:
    return {"type": "job_selection", "object_id": str(object_id), "uids": list(uids)}


def capture(timestamp: int, values: Sequence[tuple[int, int]]) -> Json:
    return {
        "type": "periodic_capture",
        "timestamp": str(timestamp),
        "values": [{"uid": uid, "value": value} for uid, value in values],
    }


def job_capture(phase: str, timestamp: int, object_id: int,
                values: Sequence[tuple[int, int]]) -> Json:
    return {**capture(timestamp, values), "type": "job_capture", "phase": phase,
            "object_id": str(object_id)}


def declaration(number: int, name: str, types: str, arguments: str) -> Json:
    return {"id": number, "name": name, "display_name": f"show {name}", "types": types,
            "arguments": arguments}


def timeline_directory(old: bool = False, **fields: Any) -> Json:
    link = "relationshipType,relationshipGuid,headGuid,tailGuid"
    return {
        "type": "timeline_directory",
        "stream_version": 4,
        "pointer_size": 8,
        "thread_id_size": 4,
        "declarations": [
            declaration(0, "declareLabel", "ps", "guid,value"),
            declaration(1, "declareEntity", "p", "guid"),
            declaration(2, "declareEventClass", *(("p", "guid") if old else
                                                  ("pp", "guid,nameGuid"))),
            declaration(3, "declareRelationship", *(("Ippp", link) if old else
                                                    ("Ipppp", link + ",attributeGuid"))),
            declaration(4, "declareEvent", "@tp", "timestamp,threadId,eventGuid"),
        ],
        **fields,
    }


def messages(*each: Json) -> Json:
    return {"type": "timeline_messages", "messages": list(each)}


def label(guid: int, text: str) -> Json:
    return {"type": "label", "guid": str(guid), "text": text}


def entity(guid: int) -> Json:
    return {"type": "entity", "guid": str(guid)}


def event_class(guid: int, name: int | None = None) -> Json:
    return {"type": "event_class", "guid": str(guid), **({"name": str(name)} if name else {})}


def link(kind: str | int, guid: int, head: int, tail: int, attribute: int = 0) -> Json:
    return {"type": "relationship", "relationship_type": kind, "guid": str(guid),
            "head": str(head), "tail": str(tail), "attribute": str(attribute)}


def event(timestamp: int, thread: int, guid: int) -> Json:
    return {"type": "event", "timestamp": str(timestamp), "thread": str(thread), "guid": str(guid)}
