<?xml version="1.0" encoding="UTF-8"?>
<pc:PcGts xmlns:pc="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15 http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15/pagecontent.xsd" pcGtsId="OCR-D-OCR_P_0002">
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
    <pc:Page imageFilename="OCR-D-IMG/OCR-D-IMG_P_0002.png" imageWidth="1250" imageHeight="420">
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
            <pc:Coords points="99,409 277,415 439,415 836,409 839,237 836,42 99,42" conf="0.9973"/>
            <pc:TextLine id="text1_l1">
                <pc:Coords points="114,81 778,81 778,42 114,42"/>
                <pc:Baseline points="114,68 193,68 265,68 337,68 409,68 481,68 553,68 625,68 697,68 778,68"/>
                <pc:Word id="text1_l1_w1">
                    <pc:Coords points="222,42 121,42 121,81 222,81"/>
                    <pc:TextEquiv index="1" conf="0.9278">
                        <pc:Unicode>copiste</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w2">
                    <pc:Coords points="253,42 222,42 222,81 253,81"/>
                    <pc:TextEquiv index="1" conf="0.9994">
                        <pc:Unicode>et</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w3">
                    <pc:Coords points="405,42 253,42 253,81 405,81"/>
                    <pc:TextEquiv index="1" conf="0.9486">
                        <pc:Unicode>disputaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w4">
                    <pc:Coords points="471,42 405,42 405,81 471,81"/>
                    <pc:TextEquiv index="1" conf="0.955">
                        <pc:Unicode>avec</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w5">
                    <pc:Coords points="513,42 473,42 473,81 513,81"/>
                    <pc:TextEquiv index="1" conf="0.9985">
                        <pc:Unicode>un</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w6">
                    <pc:Coords points="600,42 513,42 513,81 600,81"/>
                    <pc:TextEquiv index="1" conf="0.9982">
                        <pc:Unicode>auteur</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w7">
                    <pc:Coords points="668,42 602,42 602,81 668,81"/>
                    <pc:TextEquiv index="1" conf="0.9971">
                        <pc:Unicode>mort</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l1_w8">
                    <pc:Coords points="765,42 668,42 668,81 765,81"/>
                    <pc:TextEquiv index="1" conf="0.9909">
                        <pc:Unicode>depuis</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9871" comments="htrmix:3d96fe05">
                    <pc:Unicode>copiste et disputaient avec un auteur mort depuis</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l2">
                <pc:Coords points="114,123 809,123 809,81 114,81"/>
                <pc:Baseline points="114,110 196,110 272,110 347,110 423,110 498,110 574,110 649,110 725,110 809,110"/>
                <pc:Word id="text1_l2_w1">
                    <pc:Coords points="274,81 121,81 121,123 274,123"/>
                    <pc:TextEquiv index="1" conf="0.9444">
                        <pc:Unicode>longtemps.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w2">
                    <pc:Coords points="317,81 276,81 276,123 317,123"/>
                    <pc:TextEquiv index="1" conf="0.9966">
                        <pc:Unicode>Un</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w3">
                    <pc:Coords points="378,81 318,81 318,123 378,123"/>
                    <pc:TextEquiv index="1" conf="0.8506">
                        <pc:Unicode>livre</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w4">
                    <pc:Coords points="474,81 379,81 379,123 474,123"/>
                    <pc:TextEquiv index="1" conf="0.9073">
                        <pc:Unicode>passait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w5">
                    <pc:Coords points="539,81 474,81 474,123 539,123"/>
                    <pc:TextEquiv index="1" conf="0.8612">
                        <pc:Unicode>ainsi</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w6">
                    <pc:Coords points="578,81 540,81 540,123 578,123"/>
                    <pc:TextEquiv index="1" conf="0.9997">
                        <pc:Unicode>de</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w7">
                    <pc:Coords points="649,81 579,81 579,123 649,123"/>
                    <pc:TextEquiv index="1" conf="0.9997">
                        <pc:Unicode>main</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w8">
                    <pc:Coords points="687,81 649,81 649,123 687,123"/>
                    <pc:TextEquiv index="1" conf="0.9997">
                        <pc:Unicode>en</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w9">
                    <pc:Coords points="761,81 688,81 688,123 761,123"/>
                    <pc:TextEquiv index="1" conf="0.999">
                        <pc:Unicode>main</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l2_w10">
                    <pc:Coords points="796,81 764,81 764,123 796,123"/>
                    <pc:TextEquiv index="1" conf="0.9979">
                        <pc:Unicode>et</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9647" comments="htrmix:448d3961">
                    <pc:Unicode>longtemps. Un livre passait ainsi de main en main et</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l3">
                <pc:Coords points="110,166 813,166 813,122 110,122"/>
                <pc:Baseline points="110,152 194,152 270,152 346,152 423,152 499,152 575,152 651,152 728,152 813,152"/>
                <pc:Word id="text1_l3_w1">
                    <pc:Coords points="224,122 120,122 120,166 224,166"/>
                    <pc:TextEquiv index="1" conf="0.9954">
                        <pc:Unicode>chaque</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w2">
                    <pc:Coords points="375,122 225,122 225,166 375,166"/>
                    <pc:TextEquiv index="1" conf="0.9978">
                        <pc:Unicode>possesseur</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w3">
                    <pc:Coords points="396,122 376,122 376,166 396,166"/>
                    <pc:TextEquiv index="1" conf="0.999">
                        <pc:Unicode>y</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w4">
                    <pc:Coords points="490,122 398,122 398,166 490,166"/>
                    <pc:TextEquiv index="1" conf="0.8759">
                        <pc:Unicode>laissait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w5">
                    <pc:Coords points="605,122 490,122 490,166 605,166"/>
                    <pc:TextEquiv index="1" conf="0.9521">
                        <pc:Unicode>quelque</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w6">
                    <pc:Coords points="675,122 605,122 605,166 675,166"/>
                    <pc:TextEquiv index="1" conf="0.9973">
                        <pc:Unicode>trace</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w7">
                    <pc:Coords points="716,122 675,122 675,166 716,166"/>
                    <pc:TextEquiv index="1" conf="0.9996">
                        <pc:Unicode>de</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w8">
                    <pc:Coords points="751,122 716,122 716,166 751,166"/>
                    <pc:TextEquiv index="1" conf="0.9901">
                        <pc:Unicode>sa</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l3_w9">
                    <pc:Coords points="801,122 751,122 751,166 801,166"/>
                    <pc:TextEquiv index="1" conf="0.9848">
                        <pc:Unicode>vie.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9719" comments="htrmix:154dbb1d">
                    <pc:Unicode>chaque possesseur y laissait quelque trace de sa vie.</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l4" custom="htrmix {doubtful:6;}">
                <pc:Coords points="110,208 789,208 789,165 110,164"/>
                <pc:Baseline points="110,194 191,194 265,194 338,194 412,194 485,194 559,194 632,194 706,194 789,194"/>
                <pc:Word id="text1_l4_w1">
                    <pc:Coords points="159,164 123,164 123,208 159,208"/>
                    <pc:TextEquiv index="1" conf="0.995">
                        <pc:Unicode>Le</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w2">
                    <pc:Coords points="247,164 160,164 160,208 247,208"/>
                    <pc:TextEquiv index="1" conf="0.2274">
                        <pc:Unicode>relleur</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w3">
                    <pc:Coords points="352,164 248,164 248,208 352,208"/>
                    <pc:TextEquiv index="1" conf="0.9935">
                        <pc:Unicode>coupait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w4">
                    <pc:Coords points="448,164 353,164 353,208 448,208"/>
                    <pc:TextEquiv index="1" conf="0.9834">
                        <pc:Unicode>parfois</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w5">
                    <pc:Coords points="497,165 448,164 448,208 497,208"/>
                    <pc:TextEquiv index="1" conf="0.9962">
                        <pc:Unicode>ces</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w6">
                    <pc:Coords points="576,165 498,165 498,208 576,208"/>
                    <pc:TextEquiv index="1" conf="0.999">
                        <pc:Unicode>notes</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w7">
                    <pc:Coords points="641,165 576,165 576,208 641,208"/>
                    <pc:TextEquiv index="1" conf="0.9969">
                        <pc:Unicode>sans</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w8">
                    <pc:Coords points="660,165 641,165 641,208 660,208"/>
                    <pc:TextEquiv index="1" conf="0.9991">
                        <pc:Unicode>y</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l4_w9">
                    <pc:Coords points="773,165 662,165 662,208 773,208"/>
                    <pc:TextEquiv index="1" conf="0.9907">
                        <pc:Unicode>prendre</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9379" comments="htrmix:63d0d538">
                    <pc:Unicode>Le relleur coupait parfois ces notes sans y prendre</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l5">
                <pc:Coords points="115,205 110,203 110,250 839,249 839,237 838,204"/>
                <pc:Baseline points="110,237 190,237 262,237 334,237 406,237 478,237 550,237 623,237 695,237 767,237 839,236"/>
                <pc:Word id="text1_l5_w1">
                    <pc:Coords points="208,205 120,205 120,250 208,250"/>
                    <pc:TextEquiv index="1" conf="0.9093">
                        <pc:Unicode>garde.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w2">
                    <pc:Coords points="295,205 210,205 211,250 295,250"/>
                    <pc:TextEquiv index="1" conf="0.9653">
                        <pc:Unicode>Celles</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w3">
                    <pc:Coords points="345,205 295,205 295,250 345,250"/>
                    <pc:TextEquiv index="1" conf="0.9999">
                        <pc:Unicode>qui</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w4">
                    <pc:Coords points="440,205 345,205 345,250 440,250"/>
                    <pc:TextEquiv index="1" conf="0.9476">
                        <pc:Unicode>restent</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w5">
                    <pc:Coords points="510,204 441,205 441,250 510,249"/>
                    <pc:TextEquiv index="1" conf="0.9986">
                        <pc:Unicode>nous</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w6">
                    <pc:Coords points="669,204 510,204 510,249 669,249"/>
                    <pc:TextEquiv index="1" conf="0.996">
                        <pc:Unicode>apprennent</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w7">
                    <pc:Coords points="799,204 669,204 669,249 799,249"/>
                    <pc:TextEquiv index="1" conf="0.9984">
                        <pc:Unicode>comment</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l5_w8">
                    <pc:Coords points="839,237 838,204 799,204 799,249 839,249 839,238"/>
                    <pc:TextEquiv index="1" conf="0.9996">
                        <pc:Unicode>on</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9802" comments="htrmix:45aab32c">
                    <pc:Unicode>garde. Celles qui restent nous apprennent comment on</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l6">
                <pc:Coords points="110,292 764,292 764,247 115,247 110,245"/>
                <pc:Baseline points="110,279 197,279 277,279 356,279 436,279 516,279 596,279 675,279 764,279"/>
                <pc:Word id="text1_l6_w1">
                    <pc:Coords points="185,247 121,247 121,292 185,292"/>
                    <pc:TextEquiv index="1" conf="0.9799">
                        <pc:Unicode>lisait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w2">
                    <pc:Coords points="308,247 185,247 185,292 308,292"/>
                    <pc:TextEquiv index="1" conf="0.8511">
                        <pc:Unicode>autrefois,</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w3">
                    <pc:Coords points="346,247 310,247 310,292 346,292"/>
                    <pc:TextEquiv index="1" conf="0.997">
                        <pc:Unicode>ce</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w4">
                    <pc:Coords points="403,247 346,247 346,292 403,292"/>
                    <pc:TextEquiv index="1" conf="0.9998">
                        <pc:Unicode>que</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w5">
                    <pc:Coords points="446,247 405,247 405,292 446,292"/>
                    <pc:TextEquiv index="1" conf="0.9992">
                        <pc:Unicode>les</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w6">
                    <pc:Coords points="516,247 446,247 446,292 516,292"/>
                    <pc:TextEquiv index="1" conf="0.967">
                        <pc:Unicode>gens</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w7">
                    <pc:Coords points="654,247 516,247 516,292 654,292"/>
                    <pc:TextEquiv index="1" conf="0.991">
                        <pc:Unicode>trouvaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w8">
                    <pc:Coords points="715,247 655,247 655,292 715,292"/>
                    <pc:TextEquiv index="1" conf="0.9956">
                        <pc:Unicode>utile</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l6_w9">
                    <pc:Coords points="749,247 715,247 715,292 749,292"/>
                    <pc:TextEquiv index="1" conf="0.9992">
                        <pc:Unicode>et</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.985" comments="htrmix:7d705d7a">
                    <pc:Unicode>lisait autrefois, ce que les gens trouvaient utile et</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l7" custom="htrmix {doubtful:37;}">
                <pc:Coords points="106,334 764,334 764,289 111,289 106,288"/>
                <pc:Baseline points="106,321 185,321 256,321 328,321 399,321 470,321 541,321 613,321 684,321 764,321"/>
                <pc:Word id="text1_l7_w1">
                    <pc:Coords points="158,289 121,289 121,334 158,334"/>
                    <pc:TextEquiv index="1" conf="0.9896">
                        <pc:Unicode>ce</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w2">
                    <pc:Coords points="206,289 158,289 158,334 206,334"/>
                    <pc:TextEquiv index="1" conf="0.9998">
                        <pc:Unicode>qui</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w3">
                    <pc:Coords points="261,289 207,289 207,334 261,334"/>
                    <pc:TextEquiv index="1" conf="0.9972">
                        <pc:Unicode>leur</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w4">
                    <pc:Coords points="378,289 262,289 262,334 378,334"/>
                    <pc:TextEquiv index="1" conf="0.9838">
                        <pc:Unicode>semblait</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w5">
                    <pc:Coords points="438,289 378,289 378,334 438,334"/>
                    <pc:TextEquiv index="1" conf="0.9902">
                        <pc:Unicode>faux</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w6">
                    <pc:Coords points="479,289 439,289 439,334 479,334"/>
                    <pc:TextEquiv index="1" conf="0.9996">
                        <pc:Unicode>ou</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w7">
                    <pc:Coords points="588,289 480,289 480,334 588,334"/>
                    <pc:TextEquiv index="1" conf="0.6935">
                        <pc:Unicode>ridicule.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w8">
                    <pc:Coords points="641,289 590,289 590,334 641,334"/>
                    <pc:TextEquiv index="1" conf="0.9855">
                        <pc:Unicode>Les</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l7_w9">
                    <pc:Coords points="748,289 641,289 641,334 748,334"/>
                    <pc:TextEquiv index="1" conf="0.9607">
                        <pc:Unicode>anciens</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9708" comments="htrmix:c3e7f127">
                    <pc:Unicode>ce qui leur semblait faux ou ridicule. Les anciens</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l8">
                <pc:Coords points="107,376 782,376 782,332 107,333"/>
                <pc:Baseline points="107,363 187,363 260,363 333,363 407,363 480,363 553,363 626,363 699,363 782,363"/>
                <pc:Word id="text1_l8_w1">
                    <pc:Coords points="230,333 121,333 121,376 230,376"/>
                    <pc:TextEquiv index="1" conf="0.9466">
                        <pc:Unicode>lecteurs</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w2">
                    <pc:Coords points="341,333 230,333 230,376 341,376"/>
                    <pc:TextEquiv index="1" conf="0.9517">
                        <pc:Unicode>tenaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w3">
                    <pc:Coords points="370,333 342,333 342,376 370,376"/>
                    <pc:TextEquiv index="1" conf="0.997">
                        <pc:Unicode>la</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w4">
                    <pc:Coords points="459,332 371,333 371,376 459,376"/>
                    <pc:TextEquiv index="1" conf="0.9968">
                        <pc:Unicode>plume</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w5">
                    <pc:Coords points="497,332 459,332 459,376 497,376"/>
                    <pc:TextEquiv index="1" conf="0.9957">
                        <pc:Unicode>en</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w6">
                    <pc:Coords points="579,332 498,332 498,376 579,376"/>
                    <pc:TextEquiv index="1" conf="0.9504">
                        <pc:Unicode>lisant.</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w7">
                    <pc:Coords points="613,332 581,332 581,376 613,376"/>
                    <pc:TextEquiv index="1" conf="0.84">
                        <pc:Unicode>Ils</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l8_w8">
                    <pc:Coords points="770,332 614,332 614,376 770,376"/>
                    <pc:TextEquiv index="1" conf="0.9935">
                        <pc:Unicode>marquaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9634" comments="htrmix:b62cca5f">
                    <pc:Unicode>lecteurs tenaient la plume en lisant. Ils marquaient</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="text1_l9">
                <pc:Coords points="753,375 107,375 107,409 277,415 439,415 753,410"/>
                <pc:Baseline points="107,403 184,404 254,404 324,404 394,404 464,404 534,404 604,404 674,404 753,403"/>
                <pc:Word id="text1_l9_w1">
                    <pc:Coords points="189,375 121,375 121,409 189,412"/>
                    <pc:TextEquiv index="1" conf="0.9994">
                        <pc:Unicode>dans</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w2">
                    <pc:Coords points="217,375 191,375 191,412 217,413"/>
                    <pc:TextEquiv index="1" conf="0.9973">
                        <pc:Unicode>la</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w3">
                    <pc:Coords points="306,375 218,375 218,413 277,415 306,415"/>
                    <pc:TextEquiv index="1" conf="0.9896">
                        <pc:Unicode>marge</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w4">
                    <pc:Coords points="349,375 309,375 309,415 349,415"/>
                    <pc:TextEquiv index="1" conf="0.9987">
                        <pc:Unicode>les</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w5">
                    <pc:Coords points="476,375 351,375 351,415 439,415 476,414"/>
                    <pc:TextEquiv index="1" conf="0.9945">
                        <pc:Unicode>passages</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w6">
                    <pc:Coords points="544,375 476,375 476,414 544,413"/>
                    <pc:TextEquiv index="1" conf="0.9985">
                        <pc:Unicode>dont</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w7">
                    <pc:Coords points="577,375 545,375 545,413 577,413"/>
                    <pc:TextEquiv index="1" conf="0.9925">
                        <pc:Unicode>ils</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w8">
                    <pc:Coords points="703,375 577,375 577,413 703,411"/>
                    <pc:TextEquiv index="1" conf="0.9836">
                        <pc:Unicode>voulaient</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="text1_l9_w9">
                    <pc:Coords points="739,375 703,375 703,411 739,410"/>
                    <pc:TextEquiv index="1" conf="0.9982">
                        <pc:Unicode>se</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9938" comments="htrmix:b172940e">
                    <pc:Unicode>dans la marge les passages dont ils voulaient se</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextEquiv index="1" conf="0.9728">
                <pc:Unicode>copiste et disputaient avec un auteur mort depuis
longtemps. Un livre passait ainsi de main en main et
chaque possesseur y laissait quelque trace de sa vie.
Le relleur coupait parfois ces notes sans y prendre
garde. Celles qui restent nous apprennent comment on
lisait autrefois, ce que les gens trouvaient utile et
ce qui leur semblait faux ou ridicule. Les anciens
lecteurs tenaient la plume en lisant. Ils marquaient
dans la marge les passages dont ils voulaient se</pc:Unicode>
            </pc:TextEquiv>
        </pc:TextRegion>
        <pc:TextRegion id="note1" custom="htrmix {model:medieval;}" type="marginalia" production="handwritten-cursive">
            <pc:Coords points="991,225 986,230 980,241 976,250 974,255 974,360 978,365 1061,365 1065,362 1096,318 1124,269 1124,239 1116,231 1108,226 1025,221 996,221" conf="0.9943"/>
            <pc:TextLine id="note1_l1">
                <pc:Coords points="1007,230 997,228 992,230 986,230 980,241 976,250 974,255 974,276 1120,275 1124,269 1124,239 1116,231 1113,229"/>
                <pc:Baseline points="974,262 1049,262 1124,261"/>
                <pc:Word id="note1_l1_w1">
                    <pc:Coords points="1047,230 1007,230 997,228 992,230 986,230 981,239 981,276 1047,275"/>
                    <pc:TextEquiv index="1" conf="0.9769">
                        <pc:Unicode>belle</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="note1_l1_w2">
                    <pc:Coords points="1120,235 1116,231 1113,229 1050,230 1050,275 1120,275 1121,274"/>
                    <pc:TextEquiv index="1" conf="0.9951">
                        <pc:Unicode>main</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9917" comments="htrmix:ecaa4820">
                    <pc:Unicode>belle main</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="note1_l2">
                <pc:Coords points="1109,276 974,276 974,322 1093,322 1096,318 1109,296"/>
                <pc:Baseline points="974,308 1037,308 1102,308"/>
                <pc:Word id="note1_l2_w1">
                    <pc:Coords points="1051,276 978,276 978,322 1051,322"/>
                    <pc:TextEquiv index="1" conf="0.9832">
                        <pc:Unicode>carte</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:Word id="note1_l2_w2">
                    <pc:Coords points="1094,276 1055,276 1055,322 1093,322 1094,321"/>
                    <pc:TextEquiv index="1" conf="0.9545">
                        <pc:Unicode>du</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9501" comments="htrmix:4974bf64">
                    <pc:Unicode>carte du</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextLine id="note1_l3">
                <pc:Coords points="1080,322 974,321 974,360 978,365 1061,365 1065,362 1080,340"/>
                <pc:Baseline points="974,354 1070,354"/>
                <pc:Word id="note1_l3_w1">
                    <pc:Coords points="1062,322 976,321 976,362 978,365 1061,365 1062,364"/>
                    <pc:TextEquiv index="1" conf="0.9897">
                        <pc:Unicode>monde</pc:Unicode>
                    </pc:TextEquiv>
                </pc:Word>
                <pc:TextEquiv index="1" conf="0.9899" comments="htrmix:bac57eea">
                    <pc:Unicode>monde</pc:Unicode>
                </pc:TextEquiv>
            </pc:TextLine>
            <pc:TextEquiv index="1" conf="0.9772">
                <pc:Unicode>belle main
carte du
monde</pc:Unicode>
            </pc:TextEquiv>
        </pc:TextRegion>
    </pc:Page>
</pc:PcGts>
