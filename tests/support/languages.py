"""A word in two forms, and a sentence with the second of them, in some languages."""

SAMPLES = {
    "arabic": ("كتاب", "الكتاب", "قرأ الطالب الكتاب الجديد في المكتبة مع أصدقائه"),
    "bulgarian": (
        "университет",
        "университета",
        "Той учи в университета и живее в центъра на града",
    ),
    "chinese": ("大学", "北京大学", "北京大学的图书馆很大，学生们每天都在那里看书"),
    "czech": ("kniha", "knihy", "Přečetl všechny knihy, které mu učitelka ve škole půjčila"),
    "danish": ("hund", "hundene", "Børnene leger med hundene i haven, når de har fri fra skole"),
    "dutch": ("boek", "boeken", "Zij leest elke avond twee boeken voordat ze gaat slapen"),
    "finnish": ("talo", "talossa", "Me asumme vanhassa talossa, joka on järven rannalla"),
    "french": ("école", "l'école", "Les enfants vont à l'école tous les matins avec leurs parents"),
    "german": ("Jacke", "Jacken", "Wir verkaufen warme Jacken für den Winter und für die Berge"),
    "greek": ("δρόμος", "δρόμους", "Μικρά παιδιά παίζουν στους δρόμους της παλιάς πόλης"),
    "hindi": ("किताब", "किताबें", "बच्चे हर दिन स्कूल में नई किताबें पढ़ते हैं"),
    "hungarian": ("ház", "házban", "A régi házban lakunk, amely a folyó partján áll"),
    "italian": (
        "albero",
        "dell'albero",
        "I bambini giocano all'ombra dell'albero che sta nel giardino",
    ),
    "japanese": ("カメラ", "デジタルカメラ", "新しいデジタルカメラを東京の店で買いました"),
    "korean": ("서울", "서울에서", "우리는 어제 서울에서 맛있는 음식을 먹었습니다"),
    "polish": ("książka", "książki", "Przeczytał wszystkie książki, które pożyczył od nauczyciela"),
    "portuguese": ("livro", "livros", "Ela não comprou os livros que estão na estante da loja"),
    "russian": ("книга", "книгами", "Он весь вечер сидел за книгами в нашей библиотеке"),
    "spanish": ("canción", "canciones", "Los niños cantan canciones en la escuela por la mañana"),
    "swedish": ("bil", "bilarna", "De nya bilarna står på gatan utanför vårt hus och väntar"),
    "thai": ("หนังสือ", "อ่านหนังสือ", "นักเรียนอ่านหนังสือในห้องสมุดทุกวัน"),
    "turkish": ("kitap", "Kitapları", "Kitapları okumak için her gün kütüphaneye gidiyoruz"),
}
