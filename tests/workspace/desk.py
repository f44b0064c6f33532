"""A user's work with the data that it gives, changed as the pages change it."""

from dataclasses import replace

from frtkt_core.workspace.work import Work


class Desk:
    def __init__(self):
        self.take(Work())
        self.data = self.work.files.read()

    def take(self, work):
        self.work, self.cleared = replace(work, cleared=()), work.cleared
        return self

    def do(self, change, *arguments):
        return self.take(change(self.work, self.data, *arguments))

    def read(self, files, change, *arguments):
        data = self.data if files is self.data.files else files.read()
        self.take(change(self.work, data, *arguments)).data = data
        return self

    def set(self, path, value):
        return self.do(Work.with_setting, path, value)

    def open(self, files):
        return self.read(files, Work.with_log)

    def change(self, files):
        return self.read(files, Work.with_reading, "Changed")

    def undo(self):
        return self.read(self.work.steps[-1].before.files, Work.undone)

    def look(self):
        result = self.data.study.compare(self.work.judged(self.data, self.work.setup.study))
        self.do(Work.having_tried, result.settings, result)
        return result
