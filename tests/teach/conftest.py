import pytest

import slu
from slu._apps.console.service import ConsoleService
from slu._apps.service.holder import ModelHolder
from slu._apps.teach.take_edits import add_take
from slu._apps.teach.workbook import Workbook


class Teacher:
    """The console's service without its HTTP. It learns in the caller's thread."""

    def __init__(self, path):
        self.workbook = Workbook(path)
        self.holder = ModelHolder(self.workbook.model)
        self.holder._rehearsals.clear()  # Only text is parsed here.
        self.holder.refresh()
        self.service = ConsoleService(self.workbook, self.holder)

    def edit(self, edit, *arguments, **options):
        return self.service.change(lambda draft: edit(draft, *arguments, **options))

    def correct(self, text, meaning):
        example = slu.Example(text=text, meanings=(meaning,) if meaning else ())
        return self.edit(add_take, example, None, id=text, checked=True)

    def settle(self, *, afresh=False):
        self.holder.refresh()
        self.service.tutor.nudge(afresh=afresh)
        for _ in range(4):
            if self.service.tutor.progress().status == "learning":
                self.service.tutor.catch_up()
        assert self.service.tutor.progress().status == "current"
        return self

    def hears(self, text):
        return self.holder.model and self.holder.model.parse_text(text).meaning


@pytest.fixture
def teacher(without_encoder):
    return Teacher
