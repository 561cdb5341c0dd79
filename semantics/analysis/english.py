"""The small words of English."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = _words(
    """
    a an the this that these those such each every either neither both all any some other another
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how whether
    am is are was were be been being have has had having do does did doing
    can cannot could may might must shall should will would
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll
    it'll they're they've they'd they'll isn't aren't wasn't weren't hasn't haven't hadn't don't
    doesn't didn't can't couldn't won't wouldn't shouldn't mustn't
    and but or nor so if then than because as although though while whereas however thus therefore
    about above after against among at before below between by during for from in into of off on
    onto out over through to under until up upon via with within without
    no not only also very too just more most here there e.g i.e etc
    """
)
ABBREVIATIONS = _words("al approx ca cf dr e.g eq fig i.e jr mr mrs ms prof sr st u.k u.s vol vs")
NEGATORS = (
    *_words("no not non never without cannot cant dont doesnt wont isnt"),
    *(word for word in STOP_WORDS if word.endswith("n't")),
)

# Stop words that may be nouns or names, and the words that show them to be.
NOUNS = _words("will can may must might being")
NAMES = _words("will may more")
LETTERS = _words("a i")
DETERMINERS = _words("a an the my your his our their of")
PARTICLES = _words("in on off out over up")  # "add-on", "sign-in"
VERBS_BEFORE_IN = _words("log sign check plug add opt lock walk")  # "login", "addon"
EMPHASISED = _words("and or not the")  # these are in capitals as operators or for stress

# Common in other languages that are written with these letters, and rare in English.
FOREIGN_WORDS = _words(
    """
    der das und ist nicht mit fur auf ein eine einer einem dem zu sich sind wird auch oder bei wie
    le les une et est du pour dans avec qui que sur sont nous vous
    el las los una por para como pero sus esta
    il gli della che sono di nel uma nao dos
    het een voor niet zijn och att som inte og ikke til
    nie sie jest ve bir icin yang dan untuk
    """
)

LISTED_WORDS = STOP_WORDS | VERBS_BEFORE_IN | FOREIGN_WORDS | {"free", "down"}
