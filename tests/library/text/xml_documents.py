# pyexpat's events, and the three interfaces that are built on them.
import io
import xml.sax
from xml.dom import minidom
from xml.etree import ElementTree
from xml.parsers import expat

PAGE = """<?xml version="1.0" encoding="koi8-r"?>
<!DOCTYPE shop [<!ELEMENT shop (item|note)*><!ATTLIST item kind CDATA "plain"><!ENTITY co "and co">]>
<shop xmlns:p="urn:price"><?sort by-id?><!-- two -->
<item id="1"><name>чай &co;</name><p:cost>3</p:cost></item>tail<item id="2" kind="x"><![CDATA[<raw>]]></item></shop>
""".encode("koi8-r")

for buffered in (False, True):
    parser = expat.ParserCreate(namespace_separator="|")
    parser.buffer_text = parser.ordered_attributes = parser.specified_attributes = buffered
    events = []
    for name in dir(parser):
        if name.endswith("Handler") and name not in ("DefaultHandler", "NotStandaloneHandler"):
            setattr(parser, name, lambda *arguments, name=name: events.append((name[:-7], *arguments)))
    parser.ParseFile(io.BytesIO(PAGE))
    print(ascii(events))

for broken in (b"<a><b></a>", b"<a>&x;</a>", b"", "<a>\0</a>"):
    try:
        ElementTree.fromstring(broken)
    except ElementTree.ParseError as error:
        print(error, error.code, error.position)

parser = expat.ParserCreate()
parser.EndElementHandler = lambda name: 1 / 0
try:
    parser.Parse("<a><b/><c/></a>", True)
except ZeroDivisionError as error:
    print(error, expat.errors.messages[parser.ErrorCode])

root = ElementTree.fromstring(PAGE)
print(ElementTree.tostring(root))
print([item.attrib for item in root.iter("item")], root.findtext(".//{urn:price}cost"), root.find("item[@kind='x']").text)
print(ascii([*root.itertext()]), [(event, node.tag) for event, node in ElementTree.iterparse(io.BytesIO(PAGE), ["start", "end"])])
root.insert(1, ElementTree.Element("note", {"a": "<&>"}, b="\n"))
del root[0]
ElementTree.indent(root)
print(ElementTree.tostring(root, encoding="unicode"), ElementTree.canonicalize("<a z='1' b='2'><c/></a>"))
print(ascii(minidom.parseString(PAGE).documentElement.toxml()))


class Tags(xml.sax.ContentHandler):
    def startElement(self, name, attributes):
        print(name, dict(attributes), end=" ")


xml.sax.parseString(PAGE, Tags())
print()
