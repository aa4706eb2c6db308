"""The HTML report, in a real browser."""

import shutil
from base64 import b64encode

import pytest
from selenium.webdriver.common.keys import Keys

from support.browser import Page, start_chromium
from support.manifests import config_map, deployment, manifest, service
from support.project import Project

SECRET = "hunter2-marked-value"
MARKUP = "</script><img src=x onerror=alert(1)><!--<script>{{ 7 * 7 }}"
MESSAGES = "#findings .message"
WRONG_KEY = 'ConfigMap "settings" has no key "mdoe"'


def app(name, namespace, owner, **container):
    return deployment(
        name,
        namespace=namespace,
        labels={"app.kubernetes.io/instance": name},
        annotations={"kubevet.dev/owner": owner},
        container=container,
    )


def key_of(name, key):
    return [{"name": "MODE", "valueFrom": {"configMapKeyRef": {"name": name, "key": key}}}]


def write_report(project, *args):
    run = project.run("check", "--format", "html", *args)
    assert run.stdout, run
    path = project.root.parent / "report.html"
    path.write_text(run.stdout, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def browser():
    programs = [shutil.which(p) or pytest.skip(f"{p} is not on PATH") for p in ("chromium", "chromedriver")]
    with start_chromium(*programs) as driver:
        yield driver


@pytest.fixture
def show(browser):
    """Opens a report. Whatever the test then does, the page logs nothing and asks for nothing."""
    pages = []
    yield lambda path: pages.append(Page(browser, path)) or pages[-1]
    assert pages[-1].console() == []
    assert [url for url in pages[-1].requests() if not url.startswith("data:")] == [pages[-1].url]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("html") / "project")
    boards = [f"board-{number}" for number in range(8)]
    project.write(
        {
            "shop/api.yaml": [
                app("api", "shop", "payments", env=key_of("settings", "mdoe")),
                service("api", namespace="shop"),
                config_map(namespace="shop"),
            ],
            "shop/old.yaml": app("old", "shop", "payments", env=key_of("gone", "mode")),
            "blog/blog.yaml": [
                app("blog", "blog", "writers", envFrom=[{"configMapRef": {"name": b}} for b in boards]),
                *(config_map(board, namespace="blog") for board in boards),
            ],
            "kubevet.yaml": {
                "targets": {"store": ["shop"], "site": ["blog"]},
                "ignore": [{"rule": "references.*", "resource": "old", "reason": "goes in May"}],
            },
        }
    )
    return project


@pytest.fixture(scope="module")
def shop_report(shop):
    return write_report(shop)


@pytest.fixture
def page(show, shop_report):
    return show(shop_report)


def test_the_verdict_and_a_finding_in_full(page):
    counts = dict(zip(page.texts(".counts dt"), page.texts(".counts dd"), strict=True))
    assert (page.one(".verdict").text, counts["Errors"], counts["Ignored"]) == ("Failed", "1", "1")
    assert page.one("#findings mark").text == "mdoe"
    first = page.one("#findings li").text
    for part in (
        WRONG_KEY,
        "references.missingKey",
        "shop/api.yaml:",
        'did you mean "mode"?',
        "is at",
        "store",
    ):
        assert part in first


def test_filters_agree_with_the_json_report(page, shop):
    findings = shop.check().findings
    for name, label, fields in [
        ("severity", "warning", {"severity": "warning"}),
        ("rule", "references.missingKey", {"rule": "references.missingKey"}),
        ("namespace", "blog", {"namespace": "blog"}),
        ("package", "shop/api", {"instance": "api"}),
        ("owner", "writers", {"instance": "blog"}),
        ("target", "site", {"targets": ["site"]}),
    ]:
        page.choose(f"[name={name}]", label)
        wanted = sorted(finding["message"] for finding in findings if fields.items() <= finding.items())
        assert 0 < len(wanted) < len(findings)
        assert sorted(page.texts(MESSAGES)) == wanted, name
        page.one("#clear").click()


def test_hidden_findings_come_on_request_with_their_reason(page):
    assert "goes in May" not in page.texts("#findings dd")
    page.choose("[name=excused]", "Only hidden")
    assert len(page.texts(MESSAGES)) == 1
    assert "goes in May" in page.texts("#findings dd")


def test_search_needs_every_word(page):
    page.press("/", "MDOE api.yaml", Keys.ENTER)
    assert page.texts(MESSAGES) == [WRONG_KEY]
    page.press(" blog")
    assert page.one("#findings").text == "No finding matches."


def test_scores_group_sort_and_filter(page, shop):
    scores = sorted(package["score"] for package in shop.check().report["packages"])
    assert page.texts("#scores b") == [f"{score}%" for score in scores]
    page.one("#groupings [value=owner]").click()
    for order in (["payments", "writers"], ["writers", "payments"]):
        page.one("#scores thead [value=name]").click()
        assert page.texts("#scores tbody th") == order
    page.one("#scores tbody tr").click()
    assert page.one("[name=owner]").get_property("value") == "writers"
    assert WRONG_KEY not in page.texts(MESSAGES)


def test_a_broken_edge_is_marked_by_more_than_colour(page):
    page.choose("[name=package]", "shop/api")
    assert sorted(page.texts(".node .kind")) == ["ConfigMap", "Deployment", "Service"]
    assert page.texts(".edge.broken text") == ["✕"]
    assert page.style(".edge.broken .route", "stroke-dasharray") != "none"
    assert page.style(".edge:not(.broken) .route", "stroke-dasharray") == "none"
    assert WRONG_KEY in page.one("#broken").text
    page.choose("#graph-package", "shop/old (1 broken)")
    assert "ConfigMap · missing" in page.texts(".node .kind")
    page.choose("#graph-package", "blog/blog")
    assert sorted(page.texts(".node .name")) == ["8 objects", "blog"]


def test_the_keyboard_reaches_every_control_with_a_name_and_a_visible_focus(page):
    roles = set()
    while page.press(Keys.TAB) or page.focused.tag_name != "summary":
        control = page.focused
        assert control.accessible_name
        assert control.value_of_css_property("outline-style") == "solid"
        roles.add(control.aria_role)
        if control.get_dom_attribute("title") == "blog/blog":
            page.press(Keys.ENTER)
    assert {"link", "button", "combobox", "searchbox"} <= roles
    assert "blog" in page.one("#findings .about").text
    page.press(Keys.ENTER)
    assert not page.one("#findings details").get_property("open")


def test_dark_and_at_the_width_of_a_phone(page, browser):
    backgrounds = set()
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        backgrounds.add(page.style("body", "background-color"))
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    width = page.one("html").get_property("scrollWidth")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert len(backgrounds) == 2
    assert width <= 360


def test_the_same_bytes_each_run(shop):
    runs = [shop.run("check", "--format", "html", env={"PYTHONHASHSEED": seed}) for seed in (1, 2)]
    assert runs[0].stdout == runs[1].stdout != ""


def test_long_lists_come_in_pages(project, show):
    project.write({"all.yaml": [app(f"app-{number}", "shop", "payments") for number in range(30)]})
    page = show(write_report(project))
    assert (len(page.texts("#findings li")), len(page.texts("#scores tbody tr"))) == (50, 10)
    first_page = page.texts("#findings .about")
    page.one("#findings-pager button:last-child").send_keys(Keys.ENTER)
    assert page.one("#findings-pager span").text.startswith("51")
    assert page.texts("#findings .about") != first_page
    assert page.focused == page.one("#findings summary")


def test_markup_stays_text_and_secrets_stay_out(project, show):
    encoded = b64encode(SECRET.encode()).decode()
    project.write(
        {
            "all.yaml": [
                app("api", "shop", MARKUP, env=key_of(MARKUP, "mode"), args=SECRET),
                app("web", "shop", "__proto__", env=key_of(SECRET, "mode")),
                manifest("v1", "Secret", "db", "shop", data={"bad key": encoded}, strngData={"a": SECRET}),
            ],
            "<img src=x>/Chart.yaml": "name: [",
        }
    )
    path = write_report(project)
    assert SECRET not in path.read_text("utf-8")
    assert encoded not in path.read_text("utf-8")
    page = show(path)
    assert any(MARKUP in message for message in page.texts(MESSAGES))
    assert MARKUP in page.texts("[name=owner] option")
    assert any(MARKUP in title for title in page.texts(".node title"))
    assert any(note.startswith("<img src=x>") for note in page.texts(".note li"))
    assert (page.texts("img"), len(page.texts("script"))) == ([], 2)


def test_a_failure_is_on_top(project, show):
    rule = {"target": "ApiVersion('v1').Kind('ConfigMap')", "rule": "throw new Error('out of order')"}
    project.write(
        {"all.yaml": [config_map(), manifest("kubevious.io/v1alpha1", "ClusterRule", "r", spec=rule)]}
    )
    page = show(write_report(project))
    assert page.one(".verdict").text == "Incomplete"
    assert "out of order" in page.one(".note").text
