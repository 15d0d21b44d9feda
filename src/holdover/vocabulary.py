"""The English words that say how something is asked for, rather than what. Other words need no list."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP = _words("""
    a about after again all also am an and any are as at be because been before being both but by can
    could d did didn do does doesn doing don each for from had has have having he her here hers him his
    how i if in into is isn it its just let lets ll m many me might much my no not now of off ok okay on
    or our out over please re s she should so some such t than that the their them then there these they
    this those to too up us ve very was wasn we were what when where whether which while who whom whose
    why will with would you your
""")
# Asking to go on, with no word of what.
GOING_ON = _words("""
    back carry catch continue continuing go going happened keep last latest leave left next pick
    previous proceed recap recent recently remind resume status stop stopped working continua continuar
    continuer continuons weiter weitermachen ahead finish started
    продолжай продолжить продолжим 继续 繼續 続き 続けて 계속
""")
UNFINISHED = frozenset({"flight", "halfway", "incomplete", "interrupted", "midflight", "unfinished"})
UNFINISHED_PHRASES = ("we were in", "i was in", "in the middle", "in progress", "cut off", "half done")
# Pointing at something, and the nouns that stand in for its name.
POINTING = _words("""
    build built check created deployed designed generated look looked looking made make produced review
    see sent showed shown view wrote
""")
NAMELESS = _words("""
    app application code demo design file image link output page picture project repo repository result
    screenshot site something stuff thing things url website
""")
DEMONSTRATIVE = frozenset({"it", "that", "these", "this", "those", "you", "your"})
# The request's own words: before its subject any of FRAME, and after it only ASIDES.
FRAME = _words("""
    ago bring chat conversation done earlier find get give hello hey hi mid middle one open pull
    remember session sessions show take talked tell thanks thread time want work worked
""")
ASIDES = UNFINISHED | _words("ago continue conversation mid one session thanks want work worked working")
# What people call any piece of work, whether or not the session did.
GENERIC = NAMELESS | _words("""
    add added adding bug bugs change changes discussed discussion feature fix fixed fixes fixing idea
    implement implemented implementing issue made making new problem question task update updated
    updating work
""")
# One string, searched for a word between spaces, costs nothing at import.
IRREGULAR = (
    " become became , begin began begun , break broke broken , bring brought , build built , buy bought ,"
    " catch caught , child children , choose chose chosen , come came , draw drew drawn ,"
    " drive drove driven , eat ate eaten , fall fell fallen , feel felt , find found , fly flew flown ,"
    " forget forgot forgotten , freeze froze frozen , get got gotten , give gave given , go went gone ,"
    " grow grew grown , hang hung , hear heard , hide hid hidden , hold held , index indices , keep kept ,"
    " know knew known , lose lost , make made , meet met , pay paid , rebuild rebuilt ,"
    " rewrite rewrote rewritten , run ran , say said , see saw seen , sell sold , send sent ,"
    " speak spoke spoken , spend spent , stick stuck , take took taken , teach taught , tell told ,"
    " think thought , throw threw thrown , win won , write wrote written ,"
)
