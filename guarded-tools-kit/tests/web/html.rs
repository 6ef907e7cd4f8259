//! HTML as Markdown.

use crate::server::{Server, fetch, text};

fn markdown(page: &str) -> String {
    let server = Server::of("text/html", page);
    text(fetch(&server.client(), &server.url("/docs/a"))).replace(&server.url(""), "ORIGIN")
}

#[track_caller]
fn assert_converted(cases: &[(&str, &str)]) {
    let results = cases.iter().map(|&(page, expected)| (page, markdown(page), expected));
    let wrong = Vec::from_iter(results.filter(|(_, found, expected)| found != expected));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_page_keeps_its_structure_and_loses_its_code() {
    let page = r##"<!doctype html><html><head><title>Disk &amp; space</title>
        <style>p { color: red }</style><script>if (a<b) write("</p>")</script></head>
        <body><!-- draft --><svg><title/><text>icon</text></svg><h1><a href="#top">Runbook</a></h1>
        <p>Read <span><a class=x href="b?c=1&amp;d=2">this</a></span> <b>first</b>.<br>Then:
        <ol start=3><li>Stop<ul><li>one<li>two</ul><li>Start</ol>
        <pre>
df -h
  du &lt;dir></pre><pre><code class="language-sh">ls</code></pre>
        <blockquote>Be calm.</blockquote><img src="/c.png" alt="Chart"><img src="data:image/png;base64,AAAA">"##;
    let expected = "Disk \\& space\n\n# Runbook\n\nRead [this](ORIGIN/docs/b?c=1&d=2) **first**.  \nThen: \n\n\
        3. Stop\n   - one\n   - two\n4. Start\n\n```\ndf -h\n  du <dir>\n```\n\n```sh\nls\n```\n\n\
        > Be calm.\n\n![Chart](ORIGIN/c.png)";
    assert_eq!(markdown(page), expected);
    assert_eq!(markdown("<base href=/v2/><a href=b>b</a>"), "[b](ORIGIN/v2/b)");
    assert_eq!(markdown("a<a href='/C_(x)'> b </a>c"), "a [b](<ORIGIN/C_(x)>) c");
    assert_eq!(markdown("<pre><a href=b>a_b</a> &amp;</pre>"), "```\na_b &\n```");
}

#[test]
fn each_cell_of_a_table_stays_in_its_column() {
    let table = "<table><caption>Limits</caption><thead><tr><th>Name<th colspan=2>Range<tbody>
        <tr><th rowspan=2>pool<td>1<td><p>a|b<p>c <tr><td>2<td>3</table>";
    let expected = "| Name | Range |  |\n| - | - | - |\n| pool | 1 | a\\|b c |\n|  | 2 | 3 |";
    assert_eq!(markdown(table), format!("Limits\n\n{expected}"));
    let empty = "<table><tr><th>A<th>B<tr><td rowspan=2>x<td rowspan=2>y<tr></tr><tr><td>1<td>2";
    assert_eq!(markdown(empty), "| A | B |\n| - | - |\n| x | y |\n| 1 | 2 |");
    let layout = "<table><td><h1>Title</h1><p>Text<td><table><td>a<td>b</table></table>";
    assert_eq!(markdown(layout), "# Title\n\nText\n\n| a | b |\n| - | - |");
}

#[test]
fn marks_that_change_the_meaning_stay() {
    assert_converted(&[
        ("10<sup>6</sup> rows of H<sub>2</sub>O", "10^6 rows of H_2O"),
        ("2<sup>n+1</sup>, 2<sup>2<sup>n</sup></sup>, a<sup> </sup>b", "2^(n+1), 2^(2^n), a b"),
        ("10<sup>6</sup>5 <code>2<sup>32</sup></code>", "10^6 5 `2^32`"),
        ("<del>$20 </del><ins>$15</ins> <s>a</s> <strike>b</strike>", r"~~\$20~~ \$15 ~~a~~ ~~b~~"),
        ("<del><pre>rm a</pre></del>", "~~\n\n```\nrm a\n```\n\n~~"),
        (
            "<ul><li><input type=checkbox checked> a<li><input type=CHECKBOX>b</ul>",
            "- [x] a\n- [ ] b",
        ),
        ("<input type=radio checked>a <input name=q><button>Go</button>", "[x] a Go"),
    ]);
}

#[test]
fn a_formula_joins_no_numbers() {
    assert_converted(&[
        ("<math><mn>3</mn><mfrac> <mn>1</mn> <mn>2</mn> </mfrac></math>", "$3 1/2$"),
        (r"<math alttext='\frac{1}{2}'><mn>1</mn><mn>2</mn></math>", r"$\frac{1}{2}$"),
        (
            "<math><mfrac><mrow><mi>a</mi><mspace/><mo>+</mo><mn>1</mn></mrow>
            <msqrt><msup><mn>2</mn><mn>3</mn></msup></msqrt></mfrac></math>",
            "$(a + 1)/(sqrt(2^3))$",
        ),
        ("<math><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd>", "$[1, 2; 3]$"),
        ("1<math><semantics><mn>2</mn><annotation>2</annotation></semantics></math>", "1$2$"),
        ("<math alttext=x><mi>x<p>Text", "$x$\n\nText"),
    ]);
}

#[test]
fn a_code_block_has_only_the_code() {
    assert_converted(&[
        ("<pre><code>curl \\<br>  -H a<br></code></pre>", "```\ncurl \\\n  -H a\n```"),
        ("<pre>$ <b>ls</b> <i>a_b</i>*</pre>", "```\n$ ls a_b*\n```"),
        (
            "<pre><button>Copy</button><code class=language-sh>a\n b</code></pre>",
            "```sh\na\n b\n```",
        ),
        ("<pre>$ <code>a</code>\n<code>  b</code></pre>", "```\n$ a\n  b\n```"),
        ("<pre><div>a</div><div><br></div><div>b<sup>2</sup></div></pre>", "```\na\n\nb^2\n```"),
        ("<pre><table><tr><td>1<td>a<tr><td>2<td>b</table></pre>", "```\n1\ta\n2\tb\n```"),
        ("<pre>```\na\n```</pre>", "````\n```\na\n```\n````"),
        ("<code><pre>a\nb</pre></code>", "```\na\nb\n```"),
        ("<code>ls <b>a</b><br>b</code>", "`ls a b`"),
    ]);
}

#[test]
fn a_table_with_headings_stays_a_table() {
    let cells = [
        ("<pre>if a:\n  b | `c`</pre>", "`if a:`<br>``   b \\| `c` ``"),
        ("<ul><li><pre>a</pre></ul>", "- `a`"),
        ("<h2>a</h2>", "## a"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a \\| b<br>c"),
    ];
    for (cell, expected) in cells {
        let table = format!("<table><tr><th>A<th>B<tr><td><td>{cell}</table>");
        assert_eq!(markdown(&table), format!("| A | B |\n| - | - |\n|  | {expected} |"));
    }
}

#[test]
fn an_unclosed_inline_tag_breaks_no_block() {
    let table = "<table><tr><td><a href=/a>A</a><td><b>B</b><tr><td>1<td>2</table>";
    let grid = "| [A](ORIGIN/a) | **B** |\n| - | - |\n| 1 | 2 |";
    assert_converted(&[
        (&format!("<a name=t>{table}"), grid),
        (&format!("<b>Note{table}"), &format!("Note\n\n{grid}")),
        (&format!("<a href=/t>Note{table}"), &format!("[](ORIGIN/t)Note\n\n{grid}")),
        ("<a name=t><ol><li><a href=/a>A</a><li>B</ol>", "1. [A](ORIGIN/a)\n2. B"),
        ("<a name=t><pre>a <a href=/b>b</a>\n c</pre>", "```\na b\n c\n```"),
    ]);
}

/// At this size, a converter that recurses without a limit overflows its stack, and one that is
/// quadratic runs out of memory or takes hours.
#[test]
fn a_pathological_page_keeps_its_text() {
    const TIMES: usize = 20_000;
    let distinct =
        |form: &str| String::from_iter((0..TIMES).map(|n| form.replace('N', &n.to_string())));
    let nested = ["<div>", "<ul><li>", "<blockquote>", "<table><td>", "<b><i>", "<h1><pre><code>"];
    let others = [
        format!("<p {}>", distinct("aN ")),
        format!("<p>{}{}", distinct("<b id=N>"), "<p> ".repeat(TIMES)),
        format!("<p><a href={}>{}</a>", "x".repeat(TIMES), "<p>x".repeat(TIMES)),
        format!("<table><tr>{}{}</table>", "<th>".repeat(TIMES), "<tr><td>".repeat(TIMES)),
        format!("<table>{}", "<div></div>".repeat(TIMES)),
        format!("<base href=/{}/>{}", "x".repeat(TIMES), "<a href=a></a>".repeat(TIMES)),
    ];
    let marks = ["<sup>1", "<del><pre>", "<a href=a><div>", "<math><mfrac>", "<table><th><pre>`"];
    let rows = format!("<table><th>{}</table>", "<tr><td><pre>a</pre>".repeat(TIMES));
    let repeated = nested.into_iter().chain(marks).map(|tags| tags.repeat(TIMES));
    let unseen = "<span hidden>".repeat(TIMES) + &"</span>".repeat(TIMES);
    for page in repeated.chain(others).chain([rows, unseen]) {
        let markdown = markdown(&format!("first{page}<script>hidden</script>last"));
        let is_whole = markdown.contains("last") || markdown.contains("read on with offset");
        assert!(markdown.starts_with("first") && is_whole, "{}: {markdown}", &page[..30]);
        assert!(!markdown.contains("hidden"), "{}", &page[..30]);
    }
}

#[test]
fn what_a_browser_hides_in_a_line_is_left_out() {
    let katex = "<span class=katex-html><span>1</span><span>0<span>6</span></span></span>";
    assert_converted(&[
        ("<span>5<span hidden>0<span>0</span><b>0</b>0</span>1</span>2", "512"),
        ("<span style='color: red; DISPLAY : none !important'>7003</span>1,234", "1,234"),
        ("<small style=visibility:hidden>0</small>1<x-key hidden>0</x-key>", "1"),
        ("<span style='display:none;display:inline'>1</span>2", "12"),
        ("1<b hidden>0<b>0</b>0</b><sup hidden>0</sup><img hidden alt=0><br hidden>2", "12"),
        ("1<svg style=display:none><symbol><title>0</title></symbol></svg>2", "12"),
        ("<a hidden>0<a href=/a>1</a>", "[1](ORIGIN/a)"),
        ("<p>1<span hidden>0<p>2<wbr hidden>3<span hidden />4", "1\n\n234"),
        (
            "<pre><span class=linenos>1</span>10\n<span class='a lineno'>2</span>20</pre>",
            "```\n10\n20\n```",
        ),
        ("<pre><span class=ln>1</span>10</pre><span class=ln>Li</span>", "```\n10\n```\n\nLi"),
        (&format!("<span><math alttext=10^6></math></span>{katex} rows"), "$10^6$ rows"),
        ("<span class=katex-html>x</span>", "x"),
    ]);
}

#[test]
fn a_hidden_block_stays_apart() {
    assert_converted(&[
        ("1<div hidden>2</div>3", "1\n\n2\n\n3"),
        ("<body style=display:none>1", "1"),
        ("1<span hidden>0<div><span>2</span>3</div>0</span>4", "1\n\n23\n\n4"),
        ("<tab-panel hidden><pre>ls</pre></tab-panel>", "```\nls\n```"),
        ("1<template><span hidden><p>0</p></span></template>", "1"),
    ]);
}

#[test]
fn a_list_has_the_numbers_that_a_browser_shows() {
    assert_converted(&[
        ("<ol start=0><li>a<li>b</ol>", "0. a\n1. b"),
        ("<ol reversed> <li>a <li>b</ol>", "2. a\n1. b"),
        (
            "<ol><li>a<li value=9><li>c<pre>d\n\n e</pre></ol>",
            "1. a\n9. \n10. c\n\n    ```\n    d\n\n     e\n    ```",
        ),
        ("<ol><li>a<ol><li>b</ol></li><p>c</p><li>d</ol>", "1. a\n   1. b\n\nc\n\n2. d"),
    ]);
}

#[test]
fn content_outside_the_pages_text_is_kept() {
    assert_converted(&[
        (
            "<table><th>SSO<td><svg aria-label=Yes><title>Yes</title></svg>",
            "| SSO | Yes |\n| - | - |",
        ),
        ("1<svg aria-label=2 />3<svg hidden aria-label=4><g/></svg>", "1 2 3"),
        ("<frameset><frame src=a><frame src=/b>", "[Frame](ORIGIN/docs/a)\n\n[Frame](ORIGIN/b)"),
        ("<template shadowrootmode=open><style>b</style><p>a</template>", "a"),
        ("If <script type='math/tex; mode=display'>a_1<b</script>.", "If $a_1<b$."),
    ]);
}
