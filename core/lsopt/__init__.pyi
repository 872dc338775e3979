from .errors import InputError as InputError
from .errors import LsoptError as LsoptError
from .errors import PluginError as PluginError
from .formats import Format as Format
from .formats import Reading as Reading
from .formats import Sense as Sense
from .formats import Text as Text
from .hooks import hookimpl as hookimpl
from .options import option as option
from .plugin import Plugin as Plugin
from .reading import read_file as read_file
from .reading import read_text as read_text
from .registry import create as create
from .registry import installed as installed

__version__: str
