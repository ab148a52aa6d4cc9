"""Spellings that are one token, and markup that is none."""

import pytest

from domainvec.model.tokeniser import tokenise


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Run CMD.exe (CVE-2012-0158).", "run cmd.exe ( cve-2012-0158 ) ."),
        ("हिन्दी भाषा, Ελλάδα", "हिन्दी भाषा , ελλάδα"),
        ("cafe\u0301 \ufb01le co\xadop X\u2011ray", "caf\xe9 file coop x-ray"),
        ("it’s it\xb4s it's", "it ' s it ' s it ' s"),
        ("İzmir IZMIR", "izmir izmir"),
        ("Velcro™ 2³ 1½ CO₂", "velcro tm 2 3 1 1 \u2044 2 co2"),
        ("F#, g++ and C++17; a#b 1++ x+y #tag", "f# , g++ and c++ 17 ; a # b 1 + + x + y # tag"),
        ("fish &amp; chips&#33; &#x263A; &amp;gt; &eacute;t&eacute;", "fish & chips ! ☺ > été"),
        ("AT&T; ?a=1&copy=2 &unknown;", "at & t ; ? a = 1 & copy = 2 & unknown ;"),
        ('one<br/>two<BR>three <a href="x>y" rel=me>a <b>b</b>ig</a><p>end', "one two three a big end"),
        ("<style>p {color: red}</style>10<sup>3</sup>", "10 3"),
        ("a <b and c> d", "a < b and c > d"),
        ("Map<K, V> Box<B> List<Object>", "map < k , v > box < b > list < object >"),
        ("<< p >> binds [[ b ]]", "< < p > > binds [ [ b ] ]"),
        ("use a <div> or &lt;br&gt;", "use a < div > or < br >"),
    ],
)
def test_text_gives_these_tokens(text, tokens):
    assert tokenise(text) == tokens.split()
