"""LibreOffice, as an independent reader and writer of workbooks."""

import csv
import subprocess

# Commas, double quotes and UTF-8, with each cell as it is shown.
AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true"


class Spreadsheet:
    """Each call starts the program once, which takes a second or two, so give it many files."""

    def __init__(self, folder):
        self.folder = folder

    def save_as(self, kind, *paths):
        """Opens each file and saves it anew. Returns the new paths."""
        profile = f"-env:UserInstallation={(self.folder / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", self.folder]
        subprocess.run([*command, *paths], check=True, capture_output=True, timeout=300)
        return [self.folder / f"{path.stem}.{kind.split(':')[0]}" for path in paths]

    def shown(self, path):
        """The rows of a workbook as a person sees them."""
        (saved,) = self.save_as(AS_CSV, path)
        with saved.open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))
