<?xml version="1.0" encoding="UTF-8"?>
<pc:PcGts xmlns:pc="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15 http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15/pagecontent.xsd" pcGtsId="OCR-D-OCR_P_0001">
    <pc:Metadata>
        <pc:Creator>ocrd_marginalia</pc:Creator>
        <pc:Created>2027-01-02T14:40:15</pc:Created>
        <pc:LastChange>2027-01-02T14:40:15</pc:LastChange>
        <pc:MetadataItem type="processingStep" name="layout/segmentation/region" value="ocrd-marginalia-detect">
            <pc:Labels externalModel="ocrd-tool" externalId="parameters">
                <pc:Label value="notes" type="model"/>
                <pc:Label value="auto" type="device"/>
                <pc:Label value="0.6" type="threshold"/>
            </pc:Labels>
            <pc:Labels externalModel="ocrd-tool" externalId="version">
                <pc:Label value="0.1.0" type="ocrd-marginalia-detect"/>
                <pc:Label value="3.13.3" type="ocrd/core"/>
            </pc:Labels>
        </pc:MetadataItem>
        <pc:MetadataItem type="processingStep" name="layout/segmentation/line" value="ocrd-marginalia-segment">
            <pc:Labels externalModel="ocrd-tool" externalId="parameters">
                <pc:Label value="line" type="level"/>
                <pc:Label value="auto" type="device"/>
                <pc:Label value="baselines" type="method"/>
                <pc:Label value="lines" type="model"/>
                <pc:Label value="words" type="word_model"/>
                <pc:Label value="False" type="overwrite_lines"/>
            </pc:Labels>
            <pc:Labels externalModel="ocrd-tool" externalId="version">
                <pc:Label value="0.1.0" type="ocrd-marginalia-segment"/>
                <pc:Label value="3.13.3" type="ocrd/core"/>
            </pc:Labels>
        </pc:MetadataItem>
        <pc:MetadataItem type="processingStep" name="recognition/text-recognition" value="ocrd-htrmix-recognize">
            <pc:Labels externalModel="ocrd-tool" externalId="parameters">
                <pc:Label value="auto" type="model"/>
                <pc:Label value="auto" type="device"/>
                <pc:Label value="auto" type="engine"/>
                <pc:Label value="word" type="textequiv_level"/>
                <pc:Label value="False" type="overwrite_text"/>
                <pc:Label value="True" type="beam_search"/>
                <pc:Label value="" type="language_text"/>
                <pc:Label value="" type="masked_model"/>
            </pc:Labels>
            <pc:Labels externalModel="ocrd-tool" externalId="version">
                <pc:Label value="0.1.0" type="ocrd-htrmix-recognize"/>
                <pc:Label value="3.13.3" type="ocrd/core"/>
            </pc:Labels>
        </pc:MetadataItem>
    </pc:Metadata>
    <pc:Page imageFilename="OCR-D-IMG/OCR-D-IMG_P_0001.png" imageWidth="1250" imageHeight="420">
        <pc:ReadingOrder>
            <pc:OrderedGroup id="order1">
                <pc:RegionRefIndexed index="0" regionRef="text1"/>
                <pc:RegionRefIndexed index="1" regionRef="note1"/>
            </pc:OrderedGroup>
        </pc:ReadingOrder>
        <pc:Relations>
            <pc:Relation id="link1" type="link">
                <pc:SourceRegionRef regionRef="note1"/>
                <pc:TargetRegionRef regionRef="text1"/>
            </pc:Relation>
        </pc:Relations>
        <pc:TextRegion id="text1" custom="htrmix {model:print;}" type="paragraph">
            <pc:Coords points="86,410 364,415 461,415 833,410 839,363 833,39 86,39" conf="0.9963"/>
            <pc:TextLine id="text1_l1" custom="htrmix {doubtful:50;}">
                <pc:Coords points="108,80 188,83 785,82 785,39 108,39"/>
                <pc:Baseline points="108,67 188,69 262,69 335,69 409,69 482,69 555,69 629,69 702,69 785,68"/>
                <pc:Word id="text1_l1_w1">
                    <pc:Coords points="174,39 123,39 122,81 173,82"/>
                    <pc:TextEquiv index="1" conf="0.9915">
                        <pc:Unicode>Les</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w2">
                    <pc:Coords points="277,39 174,39 173,82 188,83 277,83"/>
                    <pc:TextEquiv index="1" conf="0.9842">
                        <pc:Unicode>anciens</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w3">
                    <pc:Coords points="388,39 280,39 279,83 388,83"/>
                    <pc:TextEquiv index="1" conf="0.9465">
                        <pc:Unicode>lecteurs</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w4">
                    <pc:Coords points="499,39 388,39 388,83 499,82"/>
                    <pc:TextEquiv index="1" conf="0.9745">
                        <pc:Unicode>tenaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w5">
                    <pc:Coords points="527,39 501,39 501,82 527,82"/>
                    <pc:TextEquiv index="1" conf="0.9957">
                        <pc:Unicode>la</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w6">
                    <pc:Coords points="616,39 529,39 529,82 616,82"/>
                    <pc:TextEquiv index="1" conf="0.9989">
                        <pc:Unicode>plume</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w7">
                    <pc:Coords points="655,39 616,39 616,82 655,82"/>
                    <pc:TextEquiv index="1" conf="0.9948">
                        <pc:Unicode>en</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w8">
                    <pc:Coords points="736,39 657,39 657,82 736,82"/>
                    <pc:TextEquiv index="1" conf="0.9033">
                        <pc:Unicode>lisant.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w9">
                    <pc:Coords points="772,39 739,39 739,82 772,82"/>
                    <pc:TextEquiv index="1" conf="0.4856">
                        <pc:Unicode>Ils</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.962" comments="htrmix:c789d7a6">
                    <pc:Unicode>Les anciens lecteurs tenaient la plume en lisant. Ils</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l2">
                <pc:Coords points="108,121 186,124 671,124 749,122 749,79 726,79 721,81 671,82 186,82 108,79"/>
                <pc:Baseline points="108,108 185,111 254,111 323,111 393,111 462,111 532,111 601,111 671,111 749,109"/>
                <pc:Word id="text1_l2_w1">
                    <pc:Coords points="276,82 186,82 122,80 122,122 186,124 276,124"/>
                    <pc:TextEquiv index="1" conf="0.9341">
                        <pc:Unicode>marquaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w2">
                    <pc:Coords points="344,82 276,82 276,124 344,124"/>
                    <pc:TextEquiv index="1" conf="0.9992">
                        <pc:Unicode>dans</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w3">
                    <pc:Coords points="373,82 345,82 345,124 373,124"/>
                    <pc:TextEquiv index="1" conf="0.9982">
                        <pc:Unicode>la</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w4">
                    <pc:Coords points="462,82 374,82 374,124 462,124"/>
                    <pc:TextEquiv index="1" conf="0.991">
                        <pc:Unicode>marge</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w5">
                    <pc:Coords points="504,82 464,82 464,124 504,124"/>
                    <pc:TextEquiv index="1" conf="0.9968">
                        <pc:Unicode>les</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w6">
                    <pc:Coords points="632,82 506,82 506,124 632,124"/>
                    <pc:TextEquiv index="1" conf="0.9966">
                        <pc:Unicode>passages</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w7">
                    <pc:Coords points="699,81 671,82 632,82 632,124 671,124 699,123"/>
                    <pc:TextEquiv index="1" conf="0.9767">
                        <pc:Unicode>dont</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w8">
                    <pc:Coords points="734,79 726,79 721,81 700,81 700,123 734,122"/>
                    <pc:TextEquiv index="1" conf="0.9546">
                        <pc:Unicode>ils</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9782" comments="htrmix:ecea7717">
                    <pc:Unicode>marquaient dans la marge les passages dont ils</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l3" custom="htrmix {doubtful:4 31;}">
                <pc:Coords points="108,164 257,167 673,167 753,164 753,120 748,122 673,124 234,124 229,122 136,120 131,121 108,120"/>
                <pc:Baseline points="108,150 185,151 255,154 325,154 394,154 464,154 534,154 604,154 674,154 753,150"/>
                <pc:Word id="text1_l3_w1">
                    <pc:Coords points="247,124 234,124 229,122 136,120 131,121 120,121 120,164 247,167"/>
                    <pc:TextEquiv index="1" conf="0.0125">
                        <pc:Unicode>vouloient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w2">
                    <pc:Coords points="282,124 247,124 247,167 257,167 282,167"/>
                    <pc:TextEquiv index="1" conf="0.9923">
                        <pc:Unicode>se</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w3">
                    <pc:Coords points="403,124 282,124 282,167 403,167"/>
                    <pc:TextEquiv index="1" conf="0.9883">
                        <pc:Unicode>souvenir,</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w4">
                    <pc:Coords points="568,124 406,124 406,167 568,167"/>
                    <pc:TextEquiv index="1" conf="0.3681">
                        <pc:Unicode>corrigealent</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w5">
                    <pc:Coords points="611,124 570,124 570,167 611,167"/>
                    <pc:TextEquiv index="1" conf="0.9984">
                        <pc:Unicode>les</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w6">
                    <pc:Coords points="695,123 673,124 611,124 611,167 673,167 695,166"/>
                    <pc:TextEquiv index="1" conf="0.9807">
                        <pc:Unicode>fautes</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w7">
                    <pc:Coords points="737,122 696,123 696,166 737,165"/>
                    <pc:TextEquiv index="1" conf="0.9909">
                        <pc:Unicode>du</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.8912" comments="htrmix:1fcb4ab8">
                    <pc:Unicode>vouloient se souvenir, corrigealent les fautes du</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l4">
                <pc:Coords points="108,206 262,210 407,210 552,207 627,210 781,206 781,162 725,164 720,162 627,165 496,164 491,166 262,166 108,162"/>
                <pc:Baseline points="108,193 188,194 261,196 334,196 407,196 480,196 553,194 626,196 699,194 781,193"/>
                <pc:Word id="text1_l4_w1">
                    <pc:Coords points="222,165 120,162 120,206 222,209"/>
                    <pc:TextEquiv index="1" conf="0.9969">
                        <pc:Unicode>copiste</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w2">
                    <pc:Coords points="253,166 222,165 222,209 253,210"/>
                    <pc:TextEquiv index="1" conf="0.9987">
                        <pc:Unicode>et</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w3">
                    <pc:Coords points="405,166 262,166 253,166 253,210 262,210 405,210"/>
                    <pc:TextEquiv index="1" conf="0.9506">
                        <pc:Unicode>disputaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w4">
                    <pc:Coords points="471,166 405,166 405,210 407,210 471,209"/>
                    <pc:TextEquiv index="1" conf="0.9345">
                        <pc:Unicode>avec</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w5">
                    <pc:Coords points="512,164 496,164 491,166 473,166 473,209 512,208"/>
                    <pc:TextEquiv index="1" conf="0.9871">
                        <pc:Unicode>un</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w6">
                    <pc:Coords points="600,165 512,164 512,208 552,207 600,209"/>
                    <pc:TextEquiv index="1" conf="0.9984">
                        <pc:Unicode>auteur</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w7">
                    <pc:Coords points="669,164 627,165 603,165 603,209 627,210 669,209"/>
                    <pc:TextEquiv index="1" conf="0.9862">
                        <pc:Unicode>mort</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w8">
                    <pc:Coords points="765,163 725,164 720,162 669,164 669,209 765,206"/>
                    <pc:TextEquiv index="1" conf="0.9972">
                        <pc:Unicode>depuis</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9773" comments="htrmix:3d96fe05">
                    <pc:Unicode>copiste et disputaient avec un auteur mort depuis</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l5" custom="htrmix {doubtful:14 15 16;}">
                <pc:Coords points="108,249 341,251 498,249 727,251 813,249 813,204 684,207 680,205 503,205 498,203 408,204 403,206 346,207 165,204 160,206 112,205 108,204"/>
                <pc:Baseline points="108,235 192,236 268,237 345,238 421,236 498,235 574,236 651,237 727,238 813,235"/>
                <pc:Word id="text1_l5_w1">
                    <pc:Coords points="274,206 165,204 160,206 122,205 122,249 274,250"/>
                    <pc:TextEquiv index="1" conf="0.7002">
                        <pc:Unicode>longtemps.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w2">
                    <pc:Coords points="316,207 276,206 276,250 316,251"/>
                    <pc:TextEquiv index="1" conf="0.9954">
                        <pc:Unicode>Un</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w3">
                    <pc:Coords points="377,206 346,207 318,207 318,251 341,251 377,251"/>
                    <pc:TextEquiv index="1" conf="0.3175">
                        <pc:Unicode>livre</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w4">
                    <pc:Coords points="474,203 408,204 403,206 378,206 378,251 474,249"/>
                    <pc:TextEquiv index="1" conf="0.9848">
                        <pc:Unicode>passait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w5">
                    <pc:Coords points="540,205 503,205 498,203 474,203 474,249 498,249 540,249"/>
                    <pc:TextEquiv index="1" conf="0.9409">
                        <pc:Unicode>ainsi</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w6">
                    <pc:Coords points="578,205 540,205 540,249 578,250"/>
                    <pc:TextEquiv index="1" conf="0.9995">
                        <pc:Unicode>de</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w7">
                    <pc:Coords points="650,205 580,205 580,250 650,250"/>
                    <pc:TextEquiv index="1" conf="0.9996">
                        <pc:Unicode>main</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w8">
                    <pc:Coords points="688,207 684,207 680,205 650,205 650,250 688,251"/>
                    <pc:TextEquiv index="1" conf="0.9996">
                        <pc:Unicode>en</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w9">
                    <pc:Coords points="761,205 689,207 689,251 727,251 761,250"/>
                    <pc:TextEquiv index="1" conf="0.8033">
                        <pc:Unicode>main,</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w10">
                    <pc:Coords points="796,204 764,205 764,250 796,249"/>
                    <pc:TextEquiv index="1" conf="0.9974">
                        <pc:Unicode>et</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9132" comments="htrmix:d0c555dc">
                    <pc:Unicode>longtemps. Un livre passait ainsi de main en main, et</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l6">
                <pc:Coords points="108,291 817,291 817,244 812,246 726,247 496,246 342,247 179,246 175,248 165,246 112,246 108,244"/>
                <pc:Baseline points="108,277 192,277 269,277 346,277 423,277 500,277 576,277 653,278 730,277 817,277"/>
                <pc:Word id="text1_l6_w1">
                    <pc:Coords points="224,246 179,246 175,248 165,246 121,246 121,291 224,291"/>
                    <pc:TextEquiv index="1" conf="0.994">
                        <pc:Unicode>chaque</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w2">
                    <pc:Coords points="375,247 342,247 225,246 225,291 375,291"/>
                    <pc:TextEquiv index="1" conf="0.9985">
                        <pc:Unicode>possesseur</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w3">
                    <pc:Coords points="396,247 376,247 376,291 396,291"/>
                    <pc:TextEquiv index="1" conf="0.9989">
                        <pc:Unicode>y</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w4">
                    <pc:Coords points="490,246 398,247 398,291 490,291"/>
                    <pc:TextEquiv index="1" conf="0.9066">
                        <pc:Unicode>laissait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w5">
                    <pc:Coords points="605,246 496,246 490,246 490,291 605,291"/>
                    <pc:TextEquiv index="1" conf="0.9818">
                        <pc:Unicode>quelque</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w6">
                    <pc:Coords points="676,247 605,246 605,291 676,291"/>
                    <pc:TextEquiv index="1" conf="0.9988">
                        <pc:Unicode>trace</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w7">
                    <pc:Coords points="716,247 676,247 676,291 716,291"/>
                    <pc:TextEquiv index="1" conf="0.9997">
                        <pc:Unicode>de</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w8">
                    <pc:Coords points="751,247 726,247 716,247 716,291 751,291"/>
                    <pc:TextEquiv index="1" conf="0.9973">
                        <pc:Unicode>sa</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w9">
                    <pc:Coords points="801,246 751,247 751,291 801,291"/>
                    <pc:TextEquiv index="1" conf="0.9846">
                        <pc:Unicode>vie.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9881" comments="htrmix:154dbb1d">
                    <pc:Unicode>chaque possesseur y laissait quelque trace de sa vie.</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l7">
                <pc:Coords points="108,334 788,334 788,288 112,288 108,286"/>
                <pc:Baseline points="108,320 189,320 263,320 336,320 410,320 484,320 558,320 631,320 705,320 788,320"/>
                <pc:Word id="text1_l7_w1">
                    <pc:Coords points="159,288 123,288 123,334 159,334"/>
                    <pc:TextEquiv index="1" conf="0.9915">
                        <pc:Unicode>Le</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w2">
                    <pc:Coords points="248,288 161,288 161,334 248,334"/>
                    <pc:TextEquiv index="1" conf="0.8008">
                        <pc:Unicode>relieur</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w3">
                    <pc:Coords points="352,288 249,288 249,334 352,334"/>
                    <pc:TextEquiv index="1" conf="0.8758">
                        <pc:Unicode>coupait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w4">
                    <pc:Coords points="448,288 353,288 353,334 448,334"/>
                    <pc:TextEquiv index="1" conf="0.9864">
                        <pc:Unicode>parfois</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w5">
                    <pc:Coords points="497,288 448,288 448,334 497,334"/>
                    <pc:TextEquiv index="1" conf="0.998">
                        <pc:Unicode>ces</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w6">
                    <pc:Coords points="576,288 498,288 498,334 576,334"/>
                    <pc:TextEquiv index="1" conf="0.9767">
                        <pc:Unicode>notes</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w7">
                    <pc:Coords points="640,288 576,288 576,334 640,334"/>
                    <pc:TextEquiv index="1" conf="0.9963">
                        <pc:Unicode>sans</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w8">
                    <pc:Coords points="659,288 640,288 640,334 659,334"/>
                    <pc:TextEquiv index="1" conf="0.9991">
                        <pc:Unicode>y</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w9">
                    <pc:Coords points="773,288 661,288 661,334 773,334"/>
                    <pc:TextEquiv index="1" conf="0.9915">
                        <pc:Unicode>prendre</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9728" comments="htrmix:238d5687">
                    <pc:Unicode>Le relieur coupait parfois ces notes sans y prendre</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l8">
                <pc:Coords points="769,332 108,332 108,376 837,375 839,363 838,331"/>
                <pc:Baseline points="108,362 188,362 260,362 332,362 405,362 477,362 549,362 622,362 694,362 767,362 839,362"/>
                <pc:Word id="text1_l8_w1">
                    <pc:Coords points="209,332 121,332 121,376 209,376"/>
                    <pc:TextEquiv index="1" conf="0.7632">
                        <pc:Unicode>garde.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w2">
                    <pc:Coords points="295,332 211,332 211,376 295,376"/>
                    <pc:TextEquiv index="1" conf="0.9177">
                        <pc:Unicode>Celles</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w3">
                    <pc:Coords points="345,332 295,332 295,376 345,376"/>
                    <pc:TextEquiv index="1" conf="0.9998">
                        <pc:Unicode>qui</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w4">
                    <pc:Coords points="439,332 345,332 345,376 439,376"/>
                    <pc:TextEquiv index="1" conf="0.8852">
                        <pc:Unicode>restent</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w5">
                    <pc:Coords points="510,332 440,332 440,376 510,375"/>
                    <pc:TextEquiv index="1" conf="0.9994">
                        <pc:Unicode>nous</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w6">
                    <pc:Coords points="669,332 510,332 510,375 669,375"/>
                    <pc:TextEquiv index="1" conf="0.8837">
                        <pc:Unicode>apprennent</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w7">
                    <pc:Coords points="799,332 769,332 669,332 669,375 799,375"/>
                    <pc:TextEquiv index="1" conf="0.9989">
                        <pc:Unicode>comment</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w8">
                    <pc:Coords points="799,375 837,375 839,363 838,331 799,332"/>
                    <pc:TextEquiv index="1" conf="0.9995">
                        <pc:Unicode>on</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9746" comments="htrmix:45aab32c">
                    <pc:Unicode>garde. Celles qui restent nous apprennent comment on</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l9">
                <pc:Coords points="763,375 108,375 108,410 364,415 461,415 763,411"/>
                <pc:Baseline points="108,404 186,404 257,404 328,404 399,404 470,404 541,404 612,404 683,404 763,404"/>
                <pc:Word id="text1_l9_w1">
                    <pc:Coords points="185,375 122,375 122,410 185,412"/>
                    <pc:TextEquiv index="1" conf="0.9386">
                        <pc:Unicode>lisait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w2">
                    <pc:Coords points="308,375 185,375 185,412 308,414"/>
                    <pc:TextEquiv index="1" conf="0.9897">
                        <pc:Unicode>autrefois</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w3">
                    <pc:Coords points="346,375 310,375 310,414 346,415"/>
                    <pc:TextEquiv index="1" conf="0.9937">
                        <pc:Unicode>ce</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w4">
                    <pc:Coords points="403,375 346,375 346,415 364,415 403,415"/>
                    <pc:TextEquiv index="1" conf="0.9999">
                        <pc:Unicode>que</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w5">
                    <pc:Coords points="446,375 405,375 405,415 446,415"/>
                    <pc:TextEquiv index="1" conf="0.9987">
                        <pc:Unicode>les</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w6">
                    <pc:Coords points="516,375 446,375 446,415 461,415 516,414"/>
                    <pc:TextEquiv index="1" conf="0.9307">
                        <pc:Unicode>gens</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w7">
                    <pc:Coords points="654,375 516,375 516,414 654,412"/>
                    <pc:TextEquiv index="1" conf="0.9699">
                        <pc:Unicode>trouvaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w8">
                    <pc:Coords points="716,375 655,375 655,412 716,412"/>
                    <pc:TextEquiv index="1" conf="0.9967">
                        <pc:Unicode>utile</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w9">
                    <pc:Coords points="749,375 716,375 716,412 749,411"/>
                    <pc:TextEquiv index="1" conf="0.9958">
                        <pc:Unicode>et</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.971" comments="htrmix:bdfe1ceb">
                    <pc:Unicode>lisait autrefois ce que les gens trouvaient utile et</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextEquiv index="1" conf="0.9587">
                <pc:Unicode>Les anciens lecteurs tenaient la plume en lisant. Ils
marquaient dans la marge les passages dont ils
vouloient se souvenir, corrigealent les fautes du
copiste et disputaient avec un auteur mort depuis
longtemps. Un livre passait ainsi de main en main, et
chaque possesseur y laissait quelque trace de sa vie.
Le relieur coupait parfois ces notes sans y prendre
garde. Celles qui restent nous apprennent comment on
lisait autrefois ce que les gens trouvaient utile et</pc:Unicode>
            </pc:TextEquiv>
        </pc:TextRegion>
        <pc:TextRegion id="note1" custom="htrmix {model:medieval;}" type="marginalia" production="handwritten-cursive">
            <pc:Coords points="975,246 969,257 966,271 966,338 970,354 971,357 980,364 993,366 1014,368 1038,369 1101,364 1105,363 1112,359 1114,354 1114,245 1112,240 1107,237 1087,231 1019,231 983,239" conf="0.9917"/>
            <pc:TextLine id="note1_l1">
                <pc:Coords points="1040,235 1003,235 983,239 975,246 969,257 966,271 966,276 1040,276 1114,274 1114,245 1112,240 1107,237 1094,233"/>
                <pc:Baseline points="968,263 1042,263 1114,261"/>
                <pc:Word id="note1_l1_w1">
                    <pc:Coords points="1037,235 1003,235 983,239 975,246 975,276 1037,276"/>
                    <pc:TextEquiv index="1" conf="0.9972">
                        <pc:Unicode>nota</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="note1_l1_w2">
                    <pc:Coords points="1108,238 1107,237 1094,233 1044,235 1045,276 1109,274"/>
                    <pc:TextEquiv index="1" conf="0.8441">
                        <pc:Unicode>bene</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.953" comments="htrmix:78b81ef1">
                    <pc:Unicode>nota bene</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="note1_l2">
                <pc:Coords points="966,278 966,321 1114,320 1114,278"/>
                <pc:Baseline points="966,308 1040,308 1114,307"/>
                <pc:Word id="note1_l2_w1">
                    <pc:Coords points="1017,278 966,278 966,321 1017,321"/>
                    <pc:TextEquiv index="1" conf="0.9738">
                        <pc:Unicode>lire</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="note1_l2_w2">
                    <pc:Coords points="1108,278 1022,278 1023,321 1109,320"/>
                    <pc:TextEquiv index="1" conf="0.87">
                        <pc:Unicode>eneore</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9752" comments="htrmix:84c1b4f3">
                    <pc:Unicode>lire eneore</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="note1_l3">
                <pc:Coords points="966,322 966,338 970,354 971,357 980,364 987,365 1096,364 1101,364 1105,363 1112,359 1114,354 1114,321"/>
                <pc:Baseline points="970,352 1042,352 1114,351"/>
                <pc:Word id="note1_l3_w1">
                    <pc:Coords points="1026,322 977,322 977,362 980,364 987,365 1026,365"/>
                    <pc:TextEquiv index="1" conf="0.9719">
                        <pc:Unicode>une</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="note1_l3_w2">
                    <pc:Coords points="1110,321 1032,322 1032,365 1096,364 1101,364 1105,363 1110,360"/>
                    <pc:TextEquiv index="1" conf="0.8056">
                        <pc:Unicode>autre</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9469" comments="htrmix:cce406b5">
                    <pc:Unicode>une autre</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextEquiv index="1" conf="0.9584">
                <pc:Unicode>nota bene
lire eneore
une autre</pc:Unicode>
            </pc:TextEquiv>
        </pc:TextRegion>
    </pc:Page>
</pc:PcGts>
